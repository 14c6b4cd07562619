//! A file with a damaged page never passes for a whole one.

use std::fs;

use booth_history::History;

use crate::Folder;

const PAGE: usize = 16_384;
const SENTENCES: usize = 150;

#[test]
fn whichever_page_is_damaged_and_however_what_is_missing_is_counted() {
    let folder = Folder::new();
    let texts =
        Vec::from_iter((0..SENTENCES).map(|n| (format!("第{n}句{}", "话".repeat(60)), format!("Sentence {n}."))));
    folder.store("a", &Vec::from_iter(texts.iter().map(|(src, tgt)| (src.as_str(), tgt.as_str()))));
    let whole = fs::read(folder.database()).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    type Harm<'a> = Box<dyn FnMut(&mut [u8]) + 'a>;
    let mut harms: [Harm; 5] = [
        Box::new(|page| page.fill(0)),
        Box::new(|page| random.fill(page)),
        // A sector, and then the count of the page's rows.
        Box::new(|page| page[8_192..12_288].fill(0)),
        Box::new(|page| page[4] /= 2),
        Box::new(|page| page[3..5].fill(0)),
    ];
    let mut salvaged = 0;
    for page in 1..whole.len() / PAGE {
        for (kind, harm) in harms.iter_mut().enumerate() {
            let mut bytes = whole.clone();
            harm(&mut bytes[page * PAGE..][..PAGE]);
            fs::write(folder.database(), bytes).unwrap();
            let Ok(read) = History::open(&folder.database()).and_then(|history| history.transcript("a")) else {
                continue;
            };
            let lost = read.session.damage.as_ref().map_or(0, |damage| damage.sentences.unwrap() as usize);
            assert_eq!(read.segments.len() + lost, SENTENCES, "page {page}, harm {kind}");
            for sentence in &read.segments {
                assert_eq!((&sentence.src, &sentence.tgt), {
                    let (src, tgt) = &texts[sentence.id as usize];
                    (src, tgt)
                });
            }
            if lost > 0 {
                assert!(!read.session.damage.unwrap().stretches.is_empty());
                assert_eq!(folder.open().sessions(9, None).unwrap().sessions.len(), 1);
                salvaged += usize::from(read.segments.len() > SENTENCES / 3);
            }
        }
    }
    assert!(salvaged >= 5, "{salvaged}");
}
