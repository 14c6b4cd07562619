//! Which files are read, and which of them still lack a result.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use booth_history::export::Text;
use booth_media::{Subtitles, is_named_as_recording};
use walkdir::WalkDir;

use crate::kind::{Kind, check};
use crate::naming::{Input, Pattern, absolute, earlier_results, results};
use crate::{Inputs, Job, Refused, Wishes};

/// All that one command is to do.
#[derive(Default)]
pub struct Plan {
    /// In order.
    pub jobs: Vec<Job>,
    /// Whether several files or a folder were named.
    pub is_batch: bool,
    /// The inputs that have all their results already.
    pub finished: usize,
    /// The files that are not named as recordings, or are named as results.
    pub passed_over: usize,
}

impl Plan {
    /// `kept` are the other files and folders that no result may be written to.
    pub fn new(files: &[PathBuf], outputs: &[PathBuf], wishes: &Wishes, kept: &[PathBuf]) -> Result<Self, Refused> {
        let mut plan = Self { is_batch: files.len() > 1 || files.iter().any(|file| file.is_dir()), ..Self::default() };
        if plan.is_batch && (wishes.subtitles.is_some() || files.iter().any(|file| file == Path::new("-"))) {
            return Err(Refused("stdin and --subtitles go with one recording: name only that".into()));
        }
        // Before their endings are looked at, as this is the graver mistake.
        let named = Inputs(kept.iter().chain(files.iter().filter(|file| !file.is_dir())).cloned().collect());
        outputs.iter().filter(|output| named.holding(output).is_some()).try_for_each(|output| check(output, &named))?;
        let outputs = outputs.iter().map(|output| Pattern::new(output, wishes.text, plan.is_batch));
        let outputs = outputs.collect::<Result<Vec<_>, _>>()?;
        let only_speech = !outputs.is_empty() && outputs.iter().all(|output| output.kind == Kind::Speech);
        if only_speech && wishes.text.is_some_and(|text| text != Text::Translation) {
            return Err(Refused("a dubbed track speaks the translation alone: leave out --text".into()));
        }
        let mut inputs = plan.gather(files, &outputs)?;
        let made = earlier_results(&inputs, outputs.iter());
        for result in inputs.extract_if(.., |input| made.contains(&absolute(&input.path))) {
            tracing::warn!("{} is named as another file's result, so it is not interpreted", result.path.display());
            plan.passed_over += 1;
        }
        let read = inputs.iter().map(|input| input.path.clone()).chain(wishes.subtitles.clone());
        let read = Inputs(kept.iter().cloned().chain(read).collect());
        if let Some(input) = read.on_stdout() {
            return Err(Refused(format!("stdout leads to the input {}: send it elsewhere", input.display())));
        }
        let mut taken = HashSet::new();
        for (input, results) in inputs.iter().zip(results(&inputs, &outputs)) {
            let mut job = Job {
                input: input.path.clone(),
                outputs: results,
                wishes: wishes.clone(),
                is_in_batch: plan.is_batch,
                refusal: None,
            };
            let checked = job.check(&read, &mut taken);
            if !plan.is_batch {
                checked?;
                // Nobody has typed that name, and it may well be the original of the input.
                if let Some(((path, _), _)) =
                    job.outputs.iter().zip(&outputs).find(|((path, _), output)| output.is_derived() && path.exists())
                {
                    return Err(Refused(format!("{} exists: to replace it, give -o that name", path.display())));
                }
            } else if let Err(refusal) = checked {
                job.refusal = Some(refusal);
            } else {
                job.outputs.retain(|(path, _)| !path.exists());
            }
            let is_finished = job.outputs.is_empty() && !outputs.is_empty();
            plan.finished += usize::from(is_finished);
            plan.jobs.extend((!is_finished).then_some(job));
        }
        Ok(plan)
    }

    fn gather(&mut self, files: &[PathBuf], outputs: &[Pattern]) -> Result<Vec<Input>, Refused> {
        let mut inputs = Vec::new();
        for file in files {
            if !file.is_dir() {
                inputs.push(Input { path: file.clone(), name: file.file_name().unwrap_or_default().into() });
                continue;
            }
            let found = files_in(file)
                .into_iter()
                .map(|path| Input { name: path.strip_prefix(file).unwrap_or(&path).into(), path });
            let (subtitles, mut others): (Vec<_>, Vec<_>) = found.partition(|input| Subtitles::are_named(&input.path));
            let spoken = earlier_results(&subtitles, outputs.iter().filter(|output| output.kind == Kind::Speech));
            let is_recording =
                |path: &Path| path.is_dir() || (is_named_as_recording(path) && !spoken.contains(&absolute(path)));
            let recordings = Vec::from_iter(others.extract_if(.., |input| is_recording(&input.path)));
            // Beside recordings, subtitles are most likely their results.
            let wanted = if recordings.is_empty() { subtitles } else { recordings };
            if wanted.is_empty() {
                return Err(Refused(format!(
                    "the folder {} has no recordings: name another, or a file",
                    file.display()
                )));
            }
            self.passed_over += others.iter().filter(|other| !is_named_as_result(&other.path)).count();
            inputs.extend(wanted);
        }
        let mut seen = HashSet::new();
        inputs.retain(|input| seen.insert(absolute(&input.path)));
        Ok(inputs)
    }
}

/// Those in its folders too, but none that is hidden. A folder that cannot be read is listed, and so fails in its turn.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    let is_shown =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_shown);
    let files = entries.filter_map(|entry| match entry {
        Ok(entry) => entry.path().is_file().then(|| entry.into_path()),
        Err(unread) => unread.path().map(Path::to_owned),
    });
    files.collect()
}

fn is_named_as_result(path: &Path) -> bool {
    Kind::of(path, None).is_ok() || path.extension().is_some_and(|ending| ending == "part")
}
