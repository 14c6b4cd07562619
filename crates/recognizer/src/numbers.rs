//! The numbers in a Chinese text, whether they are spelt out or in digits.

const DIGITS: [&str; 10] = ["0零〇", "1一幺", "2二两兩", "3三", "4四", "5五", "6六", "7七", "8八", "9九"];
const PLACES: [(&str, f64); 5] = [("十", 1e1), ("百", 1e2), ("千", 1e3), ("万萬", 1e4), ("亿億", 1e8)];
/// Between the parts of a decimal, or of a time of day.
const POINTS: [char; 4] = ['.', ':', '点', '點'];

fn digit(c: char) -> Option<usize> {
    DIGITS.iter().position(|forms| forms.contains(c))
}

fn place(c: char) -> Option<f64> {
    PLACES.iter().find(|(forms, _)| forms.contains(c)).map(|&(_, size)| size)
}

/// `text` with `mark` in place of each number, and those numbers in digits.
pub(crate) fn take_out(text: &str, mark: &str) -> (String, Vec<String>) {
    let text = text.replace("百分之", "");
    let is_numeral = |c| digit(c).or(place(c).map(|_| 0)).is_some();
    let (mut plain, mut numbers, mut rest) = (String::new(), Vec::new(), text.as_str());
    while let Some(start) = rest.find(is_numeral) {
        let (before, from) = rest.split_at(start);
        let run = from.split(|c| !is_numeral(c) && !POINTS.contains(&c) && c != ',').next().unwrap_or(from);
        let run = run.trim_end_matches(|c| !is_numeral(c));
        plain.extend([before, mark]);
        numbers.push(Vec::from_iter(run.replace(',', "").split(POINTS).map(in_digits)).join("."));
        rest = &from[run.len()..];
    }
    (plain + rest, numbers)
}

fn in_digits(whole: &str) -> String {
    // A year, a telephone number or the decimals, in which a leading zero counts.
    if let Some(digits) = whole.chars().map(digit).collect::<Option<Vec<_>>>() {
        return digits.iter().map(usize::to_string).collect();
    }
    // The parts before a 万 or an 亿, those since, and the digits since the last place.
    let (mut large, mut small, mut count) = (0.0, 0.0, None);
    for c in whole.chars() {
        match (digit(c), place(c)) {
            (Some(digit), _) => count = Some(count.unwrap_or(0.0) * 10.0 + digit as f64),
            (_, Some(size)) if size < 1e4 => small += count.take().unwrap_or(1.0) * size,
            (_, Some(size)) => {
                let before = std::mem::take(&mut small) + count.take().unwrap_or(0.0);
                large = if large < size { (large + before) * size } else { large + before * size };
            }
            _ => {}
        }
    }
    // A last digit straight after a place is of the next place down: 一万五 is 15,000.
    let last_place = whole.chars().nth_back(1).and_then(place).unwrap_or(10.0);
    format!("{}", large + small + count.unwrap_or(0.0) * last_place / 10.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_to_write_a_number_gives_the_same_digits() {
        for (written, number) in [
            ("二零二五 两千零二十五 2,025", "2025"),
            ("一万五 1万5000 一万五千 15000", "15000"),
            ("十五 一十五 百分之十五", "15"),
            ("三点零五 3.05 3:05", "3.05"),
            ("一亿两千万 1亿2000万", "120000000"),
            ("三万亿 3万亿", "3000000000000"),
            ("一百零五 105", "105"),
        ] {
            for form in written.split(' ') {
                assert_eq!(take_out(&format!("有{form}个。"), "#"), ("有#个。".into(), vec![number.into()]), "{form}");
            }
        }
    }
}
