//! Joins each page in `static/` with its styles and its modules, so that it is served as one file.
//!
//! Each module becomes a function that runs once, after those that it imports. JavaScript is not parsed, so only these
//! forms are understood, and any other stops the build:
//!
//! - `import { a, b } from "./file.js";` at the start of a line, in no circle
//! - `export` at the start of a line, before `function`, `async function`, `class` or a `const` of one name
//! - `import.meta.glob("./folder/*.js", { eager: true })`, which gives every module of a folder by its path, as in Vite

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

const GLOB: (&str, &str) = ("import.meta.glob(\"", "/*.js\", { eager: true })");
const DECLARATIONS: [&str; 4] = ["function ", "async function ", "class ", "const "];

/// The error is a message for whoever edits the pages.
type Result<T> = std::result::Result<T, String>;

fn main() -> ExitCode {
    match join_pages() {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("cannot join the pages: {message}");
            ExitCode::FAILURE
        }
    }
}

fn join_pages() -> Result<()> {
    let folder = |name| env::var_os(name).map(PathBuf::from).ok_or(format!("{name} is not set"));
    let (sources, out) = (Sources(folder("CARGO_MANIFEST_DIR")?.join("../..")), folder("OUT_DIR")?);
    println!("cargo::rerun-if-changed=../../static");
    let root = Path::new("static");
    for name in sources.list(root, ".html")? {
        let (page, to) = (sources.page(&root.join(&name))?, out.join(name));
        fs::write(&to, page).map_err(|error| format!("cannot write {}: {error}", to.display()))?;
    }
    Ok(())
}

/// The repository's root. Every other path is relative to it, so that messages are short.
struct Sources(PathBuf);

impl Sources {
    fn read(&self, file: &Path) -> Result<String> {
        fs::read_to_string(self.0.join(file)).map_err(|error| format!("cannot read {}: {error}", file.display()))
    }

    /// The names in `folder` that have this ending, in order. Editors leave hidden files about.
    fn list(&self, folder: &Path, ending: &str) -> Result<Vec<String>> {
        let failed = |error| format!("cannot list {}: {error}", folder.display());
        let mut names = Vec::new();
        for entry in fs::read_dir(self.0.join(folder)).map_err(failed)? {
            names.push(entry.map_err(failed)?.file_name().to_string_lossy().into_owned());
        }
        names.retain(|name| name.ends_with(ending) && !name.starts_with('.'));
        names.sort();
        Ok(names)
    }

    /// The text of a file that goes inside an element, and must not end it.
    fn embedded(&self, file: &Path) -> Result<String> {
        let text = self.read(file)?;
        for (index, line) in text.to_lowercase().lines().enumerate() {
            if let Some(markup) = ["</script", "</style", "<!--"].iter().find(|markup| line.contains(*markup)) {
                return Err(at(file, index, &format!("`{markup}` would be read as the page's own markup")));
            }
        }
        Ok(text)
    }

    fn page(&self, file: &Path) -> Result<String> {
        let mut page = String::new();
        for (index, line) in self.read(file)?.lines().enumerate() {
            page += &self.page_line(file, line).map_err(|message| at(file, index, &message))?;
            page.push('\n');
        }
        Ok(page)
    }

    fn page_line(&self, page: &Path, line: &str) -> Result<String> {
        if let Some(href) = within(line, "<link rel=\"stylesheet\" href=\"", "\">") {
            return Ok(format!("<style>\n{}</style>", self.embedded(&beside(page, href))?));
        }
        let script = within(line, "<script ", "\"></script>").and_then(|tag| tag.split_once(" src=\""));
        if let Some((attributes, src)) = script {
            let file = beside(page, src);
            let code = if attributes == "type=\"module\"" { Script::join(self, &file)? } else { self.embedded(&file)? };
            return Ok(format!("<script {attributes}>\n{code}</script>"));
        }
        if line.contains("<script") || (line.contains("<link") && line.contains("stylesheet")) {
            return Err("write <script type=\"…\" src=\"…\"></script> or <link rel=\"stylesheet\" href=\"…\">, \
                        on a line of its own"
                .into());
        }
        Ok(line.into())
    }
}

/// The modules of one page, each after those that it imports.
struct Script<'a> {
    sources: &'a Sources,
    code: String,
    /// What each module exports. `None` while its own imports are being joined.
    exports: BTreeMap<PathBuf, Option<Vec<String>>>,
}

impl<'a> Script<'a> {
    fn join(sources: &'a Sources, main: &Path) -> Result<String> {
        let mut script = Self { sources, code: "const $modules = {};\n".into(), exports: BTreeMap::new() };
        script.add(main)?;
        Ok(script.code)
    }

    /// Adds a module unless it is there already, and returns the names that it exports.
    fn add(&mut self, file: &Path) -> Result<Vec<String>> {
        if let Some(exports) = self.exports.get(file) {
            return exports.clone().ok_or(format!("{} is imported in a circle", file.display()));
        }
        self.exports.insert(file.into(), None);
        let text = self.sources.embedded(file)?;
        let (mut body, mut exports) = (String::new(), Vec::new());
        let mut lines = text.lines().enumerate();
        while let Some((index, first)) = lines.next() {
            let mut line = first.to_owned();
            while line.starts_with("import {") && !line.contains('}') {
                let Some((_, more)) = lines.next() else { break };
                line += more;
            }
            body += &self.line(file, &line, &mut exports).map_err(|message| at(file, index, &message))?;
            body.push('\n');
        }
        self.code += &format!("\n{} = (() => {{\n{body}return {{ {} }};\n}})();\n", slot(file), exports.join(", "));
        self.exports.insert(file.into(), Some(exports.clone()));
        Ok(exports)
    }

    fn line(&mut self, file: &Path, line: &str, exports: &mut Vec<String>) -> Result<String> {
        let first_word = name_at_start(line.trim_start());
        if ["//", "/*", "*"].iter().any(|comment| line.trim_start().starts_with(comment)) {
            Ok(line.into())
        } else if let Some((before, rest)) = line.split_once(GLOB.0)
            && let Some((folder, after)) = rest.split_once(GLOB.1)
        {
            Ok(format!("{before}{}{after}", self.glob(file, folder)?))
        } else if line.contains("import(") || line.contains("import.meta") {
            Err(format!("of `import()` and `import.meta`, only `{}./folder{}` can be joined", GLOB.0, GLOB.1))
        } else if line.trim_start()[first_word.len()..].starts_with([':', '(']) {
            // A key or a method may be called `import` or `export`.
            Ok(line.into())
        } else if first_word == "import" {
            self.import(file, line)
        } else if first_word == "export" {
            let declaration = line.strip_prefix("export ").unwrap_or_default();
            let name = DECLARATIONS.iter().find_map(|kind| declaration.strip_prefix(kind)).map(name_at_start);
            let name = name.filter(|name| !name.is_empty());
            exports.push(name.ok_or("start the line with `export function`, `export class` or `export const`")?.into());
            Ok(declaration.into())
        } else {
            Ok(line.into())
        }
    }

    fn import(&mut self, file: &Path, line: &str) -> Result<String> {
        const FORM: &str = "write an import as `import { a, b } from \"./file.js\";`";
        let parts = within(line, "import {", "\";").and_then(|rest| rest.split_once("} from \""));
        let (names, from) = parts.filter(|(_, from)| from.starts_with('.')).ok_or(FORM)?;
        let from = beside(file, from);
        let exports = self.add(&from)?;
        for name in names.split(',').map(str::trim).filter(|name| !name.is_empty()) {
            if name != name_at_start(name) {
                return Err(FORM.into());
            }
            if !exports.iter().any(|export| export == name) {
                return Err(format!("{} does not export `{name}`", from.display()));
            }
        }
        Ok(format!("const {{{names}}} = {};", slot(&from)))
    }

    fn glob(&mut self, file: &Path, folder: &str) -> Result<String> {
        let mut entries = Vec::new();
        for name in self.sources.list(&beside(file, folder), ".js")? {
            let path = format!("{folder}/{name}");
            let module = beside(file, &path);
            self.add(&module)?;
            entries.push(format!("{path:?}: {}", slot(&module)));
        }
        Ok(format!("({{ {} }})", entries.join(", ")))
    }
}

/// Where the joined script keeps a module's exports.
fn slot(file: &Path) -> String {
    format!("$modules[{:?}]", file.to_string_lossy())
}

/// Resolves `..`, so that a module has one name however it is reached.
fn beside(file: &Path, relative: &str) -> PathBuf {
    let mut path = file.with_file_name("");
    for part in Path::new(relative).components() {
        match part {
            Component::ParentDir => _ = path.pop(),
            Component::Normal(name) => path.push(name),
            _ => {}
        }
    }
    path
}

fn within<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    text.strip_prefix(start)?.strip_suffix(end)
}

fn name_at_start(text: &str) -> &str {
    text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').next().unwrap_or_default()
}

/// Each file on the way to the fault gets a line, and the last has the fault.
fn at(file: &Path, index: usize, message: &str) -> String {
    format!("\n  {}:{}: {message}", file.display(), index + 1)
}
