//! Chooses the cues and the lines of one text: of all that fit, those that cost a reader least.

use super::clock::Clock;
use super::passage::{Part, Passage, Seam};
use super::{CUE_LINES, LINE_COLUMNS, LONGEST_CUE_MS, READING_MS};

/// A narrower line or cue is an orphan, unless it is a whole sentence.
pub const FEWEST_COLUMNS: usize = 10;
const ORPHAN_COST: f64 = 90.0;
/// The eye loses more between two cues than between two lines.
const CUE_BREAK_WEIGHT: f64 = 1.6;
const CUE_COST: f64 = 10.0;
/// For an empty cue. It falls with the square of the width, which makes cues of equal width the cheapest.
const EMPTINESS_COST: f64 = 60.0;
const COST_PER_UNEVEN_COLUMN: f64 = 0.8;
/// For a piece of one sentence beside another.
const STRADDLE_COST: f64 = 90.0;
const FLASH_COST: f64 = 30.0;
const OVERTIME_COST: f64 = 150.0;

/// The parts that each make a cue.
pub fn cut(passage: &Passage, clock: &Clock) -> Vec<Part> {
    // For each stop, the least cost of the text up to it, and where the last cue then begins.
    let mut best = vec![(0.0, 0)];
    for end in 1..passage.stops.len() {
        let costs =
            (0..end).rev().map_while(|start| Some((best[start].0 + cost(passage, clock, &(start..end))?, start)));
        best.push(cheapest(costs).unwrap_or((best[end - 1].0, end - 1)));
    }
    let ends = std::iter::successors(Some(passage.whole().end), |&end| Some(best[end].1));
    let mut parts: Vec<Part> = ends.take_while(|&end| end > 0).map(|end| best[end].1..end).collect();
    parts.reverse();
    parts
}

/// The lines of a part that [fits](fits).
pub fn lines(passage: &Passage, part: &Part) -> Vec<String> {
    let middle = wrap(passage, part).map_or(part.end, |(_, middle)| middle);
    let lines = [part.start..middle, middle..part.end].map(|line| passage.text(&line).to_owned());
    lines.into_iter().filter(|line| !line.is_empty()).collect()
}

pub fn fits(passage: &Passage, part: &Part) -> bool {
    part.len() <= 1 || wrap(passage, part).is_some()
}

pub fn cheapest<T>(choices: impl Iterator<Item = (f64, T)>) -> Option<(f64, T)> {
    choices.min_by(|a, b| a.0.total_cmp(&b.0))
}

fn cost(passage: &Passage, clock: &Clock, part: &Part) -> Option<f64> {
    let (of_lines, _) = wrap(passage, part)?;
    let emptiness = 1.0 - passage.width(part) as f64 / (CUE_LINES * LINE_COLUMNS) as f64;
    let of_time = match clock.length(passage.shares(part)) {
        ..READING_MS => FLASH_COST,
        ms @ LONGEST_CUE_MS.. => OVERTIME_COST * (ms.div_ceil(LONGEST_CUE_MS) - 1) as f64,
        _ => 0.0,
    };
    let of_break = CUE_BREAK_WEIGHT * passage.stops[part.end].seam.cost();
    Some(CUE_COST + EMPTINESS_COST * emptiness * emptiness + of_break + of_lines + of_time + raggedness(passage, part))
}

/// The cost of the best lines for a part, and where the first ends. `None` if it is too wide for a cue.
fn wrap(passage: &Passage, part: &Part) -> Option<(f64, usize)> {
    match passage.width(part) {
        ..=LINE_COLUMNS => return Some((0.0, part.end)),
        width if width > CUE_LINES * LINE_COLUMNS + 1 => return None,
        _ => {}
    }
    cheapest(passage.inside(part, Seam::Letter).filter_map(|middle| {
        let lines = [part.start..middle, middle..part.end];
        let [upper, lower] = lines.each_ref().map(|line| passage.width(line));
        let unevenness = COST_PER_UNEVEN_COLUMN * upper.abs_diff(lower) as f64;
        let cost =
            || lines.iter().map(|line| raggedness(passage, line)).sum::<f64>() + passage.stops[middle].seam.cost();
        (upper.max(lower) <= LINE_COLUMNS).then(|| (cost() + unevenness, middle))
    }))
}

/// The cost of a line or a cue that is a scrap, or holds one.
fn raggedness(passage: &Passage, part: &Part) -> f64 {
    if [part.start, part.end].iter().all(|&stop| passage.stops[stop].seam == Seam::Sentence) {
        return 0.0;
    }
    let straddles = passage.spans_sentences(part);
    f64::from(straddles) * STRADDLE_COST + f64::from(passage.width(part) < FEWEST_COLUMNS) * ORPHAN_COST
}
