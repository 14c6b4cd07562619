//! What each input's results are called.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::path::{self, Path, PathBuf};

use booth_history::export::Text;

use crate::Refused;
use crate::kind::Kind;

/// In an output, the name of the input without its ending.
const NAME: &str = "{name}";

pub struct Input {
    pub path: PathBuf,
    /// Its path from the folder that was named.
    pub name: PathBuf,
}

/// One `-o`.
pub struct Pattern {
    pattern: PathBuf,
    /// Whether it was a bare ending, which puts the result beside its input.
    is_beside: bool,
    pub kind: Kind,
}

impl Pattern {
    pub fn new(given: &Path, text: Option<Text>, is_batch: bool) -> Result<Self, Refused> {
        let ending = given.to_str().filter(|given| !given.contains(path::is_separator)).and_then(|given| {
            let ending = given
                .strip_prefix('.')
                .or(Some(given).filter(|word| !word.contains('.') && !Path::new(word).exists()))?;
            Kind::of(&Path::new(NAME).with_extension(ending), text).ok().map(|_| ending)
        });
        let is_folder = given.is_dir() || given.to_string_lossy().ends_with(path::is_separator);
        let pattern = match ending {
            Some(ending) => Path::new(NAME).with_extension(ending),
            None if is_batch && is_folder => given.join(NAME).with_extension("srt"),
            None => given.to_owned(),
        };
        if is_batch && !pattern.to_string_lossy().contains(NAME) {
            let advice =
                "give an ending, as in -o .srt, a folder, as in -o subtitles/, or a pattern, as in -o 'out/{name}.vtt'";
            return Err(Refused(format!("several files cannot share the result {}: {advice}", given.display())));
        }
        if is_folder && !is_batch {
            return Err(Refused(format!("{} is a folder: name another output", given.display())));
        }
        Ok(Self { kind: Kind::of(&pattern, text)?, is_beside: ending.is_some(), pattern })
    }

    /// Whether the result's name comes from the input's.
    pub fn is_derived(&self) -> bool {
        self.pattern.to_string_lossy().contains(NAME)
    }

    fn path_for(&self, input: &Input, name: &Path) -> PathBuf {
        let Some(pattern) = self.pattern.to_str() else { return self.pattern.clone() };
        let name = if self.is_beside { name.file_name().unwrap_or_default() } else { name.as_os_str() };
        let path: OsString = Vec::from_iter(pattern.split(NAME).map(OsStr::new)).join(name);
        if self.is_beside { input.path.with_file_name(path) } else { path.into() }
    }
}

/// Every file that an earlier run may have made of `inputs`.
pub fn earlier_results<'a>(inputs: &[Input], outputs: impl Iterator<Item = &'a Pattern>) -> HashSet<PathBuf> {
    let mut made = HashSet::new();
    for (output, input) in outputs.flat_map(|output| inputs.iter().map(move |input| (output, input))) {
        let paths =
            [input.name.with_extension(""), input.name.clone()].map(|name| absolute(&output.path_for(input, &name)));
        made.extend(paths.into_iter().filter(|path| *path != absolute(&input.path)));
    }
    made
}

/// Those of each input. Two that differ only in their endings keep them in their results' names.
pub fn results(inputs: &[Input], outputs: &[Pattern]) -> Vec<Vec<(PathBuf, Kind)>> {
    let plain = |input: &Input, output: &Pattern| output.path_for(input, &input.name.with_extension(""));
    let mut claims: HashMap<PathBuf, HashSet<&Path>> = HashMap::new();
    for (input, output) in inputs.iter().flat_map(|input| outputs.iter().map(move |output| (input, output))) {
        claims.entry(plain(input, output)).or_default().insert(&input.path);
    }
    let result = |input: &Input, output: &Pattern| match plain(input, output) {
        path if claims[&path].len() > 1 => (output.path_for(input, &input.name), output.kind),
        path => (path, output.kind),
    };
    inputs.iter().map(|input| outputs.iter().map(|output| result(input, output)).collect()).collect()
}

pub fn absolute(path: &Path) -> PathBuf {
    path::absolute(path).unwrap_or_else(|_| path.to_owned())
}
