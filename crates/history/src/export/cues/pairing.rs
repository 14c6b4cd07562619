//! Which parts of a sentence and of its translation belong together.
//!
//! Words change their order between languages, but clauses seldom do. So the two are cut where both have a mark, and
//! elsewhere only if they must be.

use super::clock::Clock;
use super::layout::{FEWEST_COLUMNS, cheapest, fits};
use super::passage::{Part, Passage, Seam};
use super::{LINE_COLUMNS, LONGEST_CUE_MS, LONGEST_PAIR_MS};

/// How far apart two marks may lie in their texts, as shares, if each text has as many. Otherwise half of this.
const FURTHEST: f64 = 0.25;
/// For a forced cut that lies a whole text apart on the two sides, or from the middle.
const ASKEW_COST: f64 = 500.0;
const LOPSIDED_COST: f64 = 150.0;
const PARTED_NAME_COST: f64 = 100.0;

/// A stop in the source, and one in the translation.
type Cut = [usize; 2];

pub struct Pair<'a> {
    pub source: Passage<'a>,
    /// Its shares are those of the speech that each part stands for.
    pub translation: Passage<'a>,
    matches: Vec<Cut>,
}

impl<'a> Pair<'a> {
    pub fn new(source: &'a str, translation: &'a str) -> Self {
        let mut pair =
            Self { source: Passage::new(source), translation: Passage::new(translation), matches: Vec::new() };
        let whole = pair.whole();
        let sentences = pair.matches_in(&whole, Seam::Sentence);
        let clauses = between(&whole, &sentences).into_iter().flat_map(|parts| pair.matches_in(&parts, Seam::Clause));
        let mut matches: Vec<Cut> = clauses.chain(sentences.iter().copied()).collect();
        matches.sort_unstable();
        pair.matches = matches;
        pair.follow_the_source();
        pair
    }

    /// The two parts of each cue that shows both texts.
    pub fn cut(&self, clock: &Clock) -> Vec<[Part; 2]> {
        let (mut done, mut open) = (Vec::new(), vec![self.whole()]);
        while let Some(parts) = open.pop() {
            match self.next_cut(&parts, clock.length(self.source.shares(&parts[0]))) {
                Some(cut) => open.extend(between(&parts, &[cut]).into_iter().rev()),
                None => done.push(parts),
            }
        }
        done
    }

    pub fn sides(&self) -> [&Passage<'a>; 2] {
        [&self.source, &self.translation]
    }

    fn whole(&self) -> [Part; 2] {
        self.sides().map(Passage::whole)
    }

    fn next_cut(&self, parts: &[Part; 2], ms: u64) -> Option<Cut> {
        let sides = || self.sides().into_iter().zip(parts);
        if ms <= LONGEST_CUE_MS && sides().all(|(passage, part)| passage.width(part) <= LINE_COLUMNS) {
            return None;
        }
        let is_inside = |cut: &Cut| parts.iter().zip(cut).all(|(part, &stop)| part.start < stop && stop < part.end);
        let leaves_enough = |cut: &Cut| {
            between(parts, &[*cut]).iter().all(|[_, translated]| self.translation.width(translated) >= FEWEST_COLUMNS)
        };
        let matches = self.matches.iter().copied().filter(is_inside).filter(leaves_enough);
        let must_cut = ms > LONGEST_PAIR_MS || !sides().all(|(passage, part)| fits(passage, part));
        self.best_of(matches, parts).or_else(|| must_cut.then(|| self.forced_cut(parts))?)
    }

    fn forced_cut(&self, parts: &[Part; 2]) -> Option<Cut> {
        // A side with no stop to cut at goes whole with the first half.
        let [sources, translations] =
            parts.each_ref().map(|part| if part.len() > 1 { part.start + 1..part.end } else { part.end..part.end + 1 });
        let cuts = sources.flat_map(|source| translations.clone().map(move |translation| [source, translation]));
        let mut cuts: Vec<_> =
            cuts.filter(|&cut| cut != [parts[0].end, parts[1].end]).map(|cut| (self.cost(cut, parts), cut)).collect();
        // Looking for names is slow, and could not lift one of the others above these.
        cuts.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.best_of(cuts.into_iter().take(50).map(|(_, cut)| cut), parts)
    }

    fn best_of(&self, cuts: impl Iterator<Item = Cut>, parts: &[Part; 2]) -> Option<Cut> {
        let cost = |cut| self.cost(cut, parts) + PARTED_NAME_COST * f64::from(self.parts_a_name(cut, parts));
        cheapest(cuts.map(|cut| (cost(cut), cut))).map(|(_, cut)| cut)
    }

    fn cost(&self, cut: Cut, parts: &[Part; 2]) -> f64 {
        let [source, translation] = self.places(cut, parts);
        let seams = self.source.stops[cut[0]].seam.cost() + self.translation.stops[cut[1]].seam.cost();
        seams + ASKEW_COST * (source - translation).abs() + LOPSIDED_COST * (source + translation - 1.0).abs() / 2.0
    }

    /// How far into its part each stop lies, from 0 to 1.
    fn places(&self, cut: Cut, parts: &[Part; 2]) -> [f64; 2] {
        [0, 1].map(|side| {
            let (passage, part) = (self.sides()[side], &parts[side]);
            passage.width(&(part.start..cut[side])) as f64 / passage.width(part).max(1) as f64
        })
    }

    /// Whether a number or a name that both texts spell alike would be in different cues.
    fn parts_a_name(&self, cut: Cut, [source, translation]: &[Part; 2]) -> bool {
        let names = |passage: &Passage<'a>, part: Part| {
            let words = passage.text(&part).split(|letter: char| !letter.is_ascii_alphanumeric());
            Vec::from_iter(words.filter(|word| word.len() > 1 && !word.starts_with(char::is_lowercase)))
        };
        let said = [source.start..cut[0], cut[0]..source.end].map(|part| names(&self.source, part));
        let written = [translation.start..cut[1], cut[1]..translation.end].map(|part| names(&self.translation, part));
        (0..2)
            .any(|half| said[half].iter().any(|name| !written[half].contains(name) && written[1 - half].contains(name)))
    }

    /// The marks of this kind that are each other's nearest, or that pair off one for one.
    fn matches_in(&self, parts: &[Part; 2], seam: Seam) -> Vec<Cut> {
        let [sources, translations] = [0, 1].map(|side| Vec::from_iter(self.sides()[side].inside(&parts[side], seam)));
        let distance = |cut: Cut| {
            let [source, translation] = self.places(cut, parts);
            (source - translation).abs()
        };
        let nearest =
            |cuts: &mut dyn Iterator<Item = Cut>| cheapest(cuts.map(|cut| (distance(cut), cut))).map(|it| it.1);
        let mut cuts: Vec<Cut> = if sources.len() == translations.len() {
            let cuts = sources.iter().zip(&translations).map(|(&source, &translation)| [source, translation]);
            cuts.filter(|&cut| distance(cut) <= FURTHEST).collect()
        } else {
            let cuts =
                sources.iter().filter_map(|&source| nearest(&mut translations.iter().map(|&stop| [source, stop])));
            let is_mutual = |cut: &Cut| nearest(&mut sources.iter().map(|&stop| [stop, cut[1]])) == Some(*cut);
            cuts.filter(is_mutual).filter(|&cut| distance(cut) <= FURTHEST / 2.0).collect()
        };
        cuts.retain(|&cut| !self.parts_a_name(cut, parts));
        cuts
    }

    fn follow_the_source(&mut self) {
        let parts = between(&self.whole(), &self.matches);
        let shares = Vec::from_iter(
            parts.into_iter().map(|[said, part]| (self.source.shares(&said), self.translation.shares(&part), part)),
        );
        for (spoken, own, part) in shares.into_iter().filter(|_| self.source.stops.len() > 1) {
            let scale = (spoken.end - spoken.start) / (own.end - own.start).max(f64::EPSILON);
            for stop in &mut self.translation.stops[part] {
                stop.share = spoken.start + (stop.share - own.start) * scale;
            }
        }
    }
}

/// What is left of `parts` between these cuts, which are in order.
fn between([source, translation]: &[Part; 2], cuts: &[Cut]) -> Vec<[Part; 2]> {
    let cuts = [&[[source.start, translation.start]], cuts, &[[source.end, translation.end]]].concat();
    cuts.windows(2).map(|ends| [ends[0][0]..ends[1][0], ends[0][1]..ends[1][1]]).collect()
}
