//! Where models come from, and in which order.

use crate::{Model, ModelFile};

const HUGGING_FACE: &str = "https://huggingface.co";
const HF_MIRROR: &str = "https://hf-mirror.com";
const MODELSCOPE: &str = "https://modelscope.cn";

/// A server's base URL, by the layout of its paths.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Host {
    Hub(String),
    ModelScope(String),
}

impl Host {
    /// The hosts to try, given the environment's variables.
    pub(crate) fn list(var: impl Fn(&str) -> Option<String>) -> Vec<Self> {
        let base = |name| var(name).and_then(|url| base_url(&url));
        let first = base("HF_ENDPOINT").unwrap_or_else(|| HUGGING_FACE.to_owned());
        // Whoever names a private endpoint does not expect requests to go to strangers when it is down.
        let public = [HUGGING_FACE, HF_MIRROR].contains(&first.as_str());
        let fallback = |name, default: &str| base(name).or_else(|| public.then(|| default.to_owned()));

        let mut hosts = vec![Self::Hub(first)];
        hosts.extend(fallback("BOOTH_HF_MIRROR", HF_MIRROR).map(Self::Hub));
        hosts.extend(fallback("BOOTH_MODELSCOPE", MODELSCOPE).map(Self::ModelScope));
        hosts.dedup();
        hosts
    }

    /// Where this host may have `file`: each URL is for when the one before it is not found.
    pub(crate) fn urls(&self, model: &Model, file: &ModelFile) -> Vec<String> {
        match self {
            Self::Hub(base) => {
                [&model.revision, "main"].map(|revision| resolve(base, &model.repo, revision, file)).into()
            }
            Self::ModelScope(base) => {
                model.modelscope.iter().map(|repo| resolve(&format!("{base}/models"), repo, "master", file)).collect()
            }
        }
    }
}

/// Where a person can get `file` with a browser.
pub(crate) fn public_url(model: &Model, file: &ModelFile) -> String {
    resolve(HUGGING_FACE, &model.repo, &model.revision, file)
}

/// `url` without any `user:password@`, as errors are shown on the page and pasted into reports.
pub(crate) fn without_password(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    format!("{scheme}://{}", rest.rsplit_once('@').map_or(rest, |(_, host)| host))
}

fn resolve(base: &str, repo: &str, revision: &str, file: &ModelFile) -> String {
    format!("{base}/{repo}/resolve/{revision}/{}", file.path)
}

fn base_url(typed: &str) -> Option<String> {
    match typed.trim().trim_end_matches('/') {
        "" => None,
        url if url.contains("://") => Some(url.to_owned()),
        host => Some(format!("https://{host}")),
    }
}

#[cfg(test)]
mod tests {
    use super::Host::{Hub, ModelScope};
    use super::*;

    fn list(vars: &[(&str, &str)]) -> Vec<Host> {
        Host::list(|name| vars.iter().find(|var| var.0 == name).map(|var| var.1.to_owned()))
    }

    #[test]
    fn public_hosts_fall_back_on_each_other() {
        let all = [Hub(HUGGING_FACE.into()), Hub(HF_MIRROR.into()), ModelScope(MODELSCOPE.into())];
        assert_eq!(list(&[]), all);
        assert_eq!(list(&[("HF_ENDPOINT", "")]), all);
        assert_eq!(list(&[("HF_ENDPOINT", "hf-mirror.com/")]), all[1..]);
    }

    #[test]
    fn a_private_endpoint_has_only_the_fallbacks_that_are_named() {
        let endpoint = ("HF_ENDPOINT", "http://127.0.0.1:1/hub/");
        let hub = Hub("http://127.0.0.1:1/hub".into());
        assert_eq!(list(&[endpoint]), std::slice::from_ref(&hub));
        let twin = "http://127.0.0.1:2";
        assert_eq!(list(&[endpoint, ("BOOTH_MODELSCOPE", twin)]), [hub, ModelScope(twin.into())]);
    }

    #[test]
    fn a_password_is_never_shown() {
        assert_eq!(without_password("https://me:secret@hub.example/a"), "https://hub.example/a");
    }
}
