//! A GGUF model on llama.cpp, in this process.

mod frame;

use std::fs::File;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::Path;
use std::sync::OnceLock;

use booth_protocol::{Cause, Why};
use llama_cpp_2::context::LlamaContext;
use llama_cpp_2::context::params::LlamaContextParams;
use llama_cpp_2::llama_backend::LlamaBackend;
use llama_cpp_2::llama_batch::LlamaBatch;
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::model::params::LlamaModelParams;
use llama_cpp_2::token::LlamaToken;

use self::frame::Frame;
use crate::{Failure, Model, Request, guard};

/// Holds the examples, two earlier sentences, the terms, and a long sentence with its translation.
const CONTEXT_TOKENS: usize = 2048;
/// llama.cpp sets memory aside for the logits of a whole batch.
const BATCH_TOKENS: usize = 128;

self_cell::self_cell!(
    struct Llama {
        owner: LlamaModel,
        #[covariant]
        dependent: LlamaContext,
    }
);

/// Translates greedily, going on from the committed words.
pub struct Gguf {
    llama: Llama,
    frame: Frame,
    /// The tokens whose keys and values the context holds.
    cached: Vec<LlamaToken>,
    /// How many tokens have been computed, for tests of the cache.
    #[cfg(test)]
    computed: usize,
}

impl Gguf {
    /// Loads the model, onto the GPU on macOS. `lib_dir` is the folder of native libraries.
    pub fn load(path: &Path, lib_dir: &Path, threads: NonZeroUsize) -> Result<Self, Cause> {
        let llama = load(path, lib_dir, threads)
            .map_err(|cause| cause.clone().worded(format!("cannot load the translator {}: {cause}", path.display())))?;
        let frame = Frame::of(llama.borrow_owner(), path);
        tracing::info!("the translator {} is prompted {frame}", path.display());
        Ok(Self {
            llama,
            frame,
            cached: Vec::new(),
            #[cfg(test)]
            computed: 0,
        })
    }

    /// The prompt, with less context if the answer would not fit after it.
    fn prompt(&self, request: &Request) -> Result<Vec<LlamaToken>, String> {
        let model = self.llama.borrow_owner();
        let tokens = self.frame.tokens(model, request)?;
        if tokens.len() + request.max_tokens() <= CONTEXT_TOKENS {
            return Ok(tokens);
        }
        let tokens = self.frame.tokens(model, &Request { context: Vec::new(), ..request.clone() })?;
        if tokens.len() < CONTEXT_TOKENS { Ok(tokens) } else { Err("the sentence is too long for it".to_owned()) }
    }

    /// Drops what the context holds beyond the start of `prompt`, and gives the rest of the prompt.
    fn rewind<'a>(&mut self, prompt: &'a [LlamaToken]) -> &'a [LlamaToken] {
        let common = self.cached.iter().zip(prompt).take_while(|(old, new)| old == new).count();
        // The last token is computed in any case, for its logits.
        let mut kept = common.min(prompt.len().saturating_sub(1));
        self.llama.with_dependent_mut(|_, context| {
            // A recurrent model cannot go back.
            if context.clear_kv_cache_seq(Some(0), Some(kept as u32), None) != Ok(true) {
                context.clear_kv_cache();
                kept = 0;
            }
        });
        self.cached.truncate(kept);
        &prompt[kept..]
    }

    /// Appends `tokens` to the context, and gives the likeliest next one.
    fn next(&mut self, tokens: &[LlamaToken]) -> Result<LlamaToken, String> {
        let mut batch = LlamaBatch::new(tokens.len(), 1);
        for (i, &token) in tokens.iter().enumerate() {
            let position = (self.cached.len() + i) as i32;
            batch.add(token, position, &[0], i + 1 == tokens.len()).map_err(|error| error.to_string())?;
        }
        let best = self.llama.with_dependent_mut(|_, context| {
            context.decode(&mut batch).map_err(|error| error.to_string())?;
            let logits = context.get_logits_ith(batch.n_tokens() - 1);
            (0..).zip(logits).max_by(|a, b| a.1.total_cmp(b.1)).map(|(id, _)| id).ok_or("it has no tokens".to_owned())
        })?;
        self.cached.extend(tokens);
        #[cfg(test)]
        (self.computed += tokens.len());
        Ok(LlamaToken(best))
    }

    /// Makes the context hold `prompt`, and gives the likeliest next token.
    fn read(&mut self, prompt: &[LlamaToken], request: &Request) -> Result<Option<LlamaToken>, String> {
        let mut next = None;
        for batch in self.rewind(prompt).chunks(BATCH_TOKENS).take_while(|_| !request.is_cancelled()) {
            next = Some(self.next(batch)?);
        }
        Ok(next)
    }

    /// The start of the prompt that more source would leave as it is.
    fn lasting_prompt(&self, request: &Request) -> Result<Vec<LlamaToken>, String> {
        let longer = self.prompt(&Request { source: format!("{}…", request.source), ..request.clone() })?;
        let common = self.prompt(request)?.into_iter().zip(longer).take_while(|(one, other)| one == other);
        Ok(common.map(|(token, _)| token).collect())
    }

    fn generate(&mut self, request: &Request) -> Result<String, String> {
        let prompt = self.prompt(request)?;
        let mut next = self.read(&prompt, request)?;
        let mut written = request.committed.clone().into_bytes();
        for _ in 0..request.max_tokens().min(CONTEXT_TOKENS - prompt.len()) {
            let vocabulary = self.llama.borrow_owner().vocab();
            let Some(token) = next.filter(|&token| !self.frame.ends(&vocabulary, token)) else { break };
            written.extend(vocabulary.token_to_piece(token, false, None));
            if request.is_cancelled() || guard::is_enough(&String::from_utf8_lossy(&written), request) {
                break;
            }
            next = Some(self.next(&[token])?);
        }
        Ok(String::from_utf8_lossy(&written).into_owned())
    }
}

impl Model for Gguf {
    fn write(&mut self, request: &Request) -> Result<String, Failure> {
        self.generate(request).map_err(|cause| Failure {
            cause: Why::ModelFailed { said: cause.clone() }.worded(format!("its model failed: {cause}")),
            retry: None,
            status: None,
        })
    }

    fn is_local(&self) -> bool {
        true
    }

    fn read_ahead(&mut self, request: &Request) {
        // The request itself will meet any fault again, and report it.
        let _ = self.lasting_prompt(request).and_then(|prompt| self.read(&prompt, request));
    }
}

fn load(path: &Path, lib_dir: &Path, threads: NonZeroUsize) -> Result<Llama, Cause> {
    let name = || path.display().to_string();
    File::open(path).map_err(|error| {
        Why::NoSuchFile { path: name(), flag: "--translator".into() }.worded(format!("{error}. Check --translator"))
    })?;
    let backend =
        backend(lib_dir).map_err(|text| Why::BadInstallation { path: lib_dir.display().to_string() }.worded(text))?;
    let model = LlamaModel::load_from_file(backend, path, &LlamaModelParams::default()).map_err(|_| {
        Why::ModelDamaged { path: name() }.worded("it is damaged, or not a GGUF model that this version of llama.cpp knows. Download it again, or choose another")
    })?;
    let threads = threads.get().try_into().unwrap_or(i32::MAX);
    let parameters = LlamaContextParams::default()
        .with_n_ctx(NonZeroU32::new(CONTEXT_TOKENS as u32))
        .with_n_batch(BATCH_TOKENS as u32)
        .with_n_ubatch(BATCH_TOKENS as u32)
        .with_n_threads(threads)
        .with_n_threads_batch(threads);
    Llama::try_new(model, |model| model.new_context(backend, parameters)).map_err(|_| {
        Why::ModelFailed { said: String::new() }
            .worded("llama.cpp cannot run it. Check that memory is free, and that it is a model that writes text")
    })
}

/// llama.cpp may be started only once in a process.
fn backend(lib_dir: &Path) -> Result<&'static LlamaBackend, String> {
    static BACKEND: OnceLock<Result<LlamaBackend, String>> = OnceLock::new();
    let start = || {
        // It says much at every level, and none of it is for the user.
        let verbose = tracing::enabled!(tracing::Level::DEBUG);
        llama_cpp_2::send_logs_to_tracing(llama_cpp_2::LogOptions::default().with_logs_enabled(verbose));
        load_vector_code(lib_dir)?;
        LlamaBackend::init().map_err(|error| error.to_string())
    };
    BACKEND.get_or_init(start).as_ref().map_err(Clone::clone)
}

/// Has llama.cpp take the best of the libraries that `llama.cmake` has built for each family of processor.
#[cfg(not(target_os = "macos"))]
fn load_vector_code(lib_dir: &Path) -> Result<(), String> {
    let folder = lib_dir.to_str().ok_or("the name of booth's folder is not Unicode: rename it")?;
    llama_cpp_2::llama_backend::load_backends_from_path(Path::new(folder));
    // It must not be started with none, as it would then run any library that it found in the current folder.
    if llama_cpp_2::list_llama_ggml_backend_devices().is_empty() {
        return Err(format!(
            "no library in {folder} suits this processor. If it has AVX2, install booth again. Otherwise give \
             --translator the URL of a server"
        ));
    }
    Ok(())
}

/// It is linked in, with Metal.
#[cfg(target_os = "macos")]
fn load_vector_code(_: &Path) -> Result<(), String> {
    Ok(())
}

#[cfg(test)]
mod tests;
