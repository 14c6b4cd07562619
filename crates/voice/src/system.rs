//! The voices that a machine has without any download: macOS's `say`, Windows's own, and espeak-ng. They are plain,
//! and always keep up.

#[cfg(windows)]
mod windows;

use std::process::Command;
use std::time::Duration;

use booth_protocol::{Language, SAMPLE_RATE};

use crate::command::UserCommand;
use crate::process::{self, Limits};
use crate::{Error, Named, Sound, Speaker, espeak, mandarin, text};

const LIMITS: Limits = Limits { time: Duration::from_secs(10), bytes: 1 << 20 };
/// The usual pace of both programs.
const WORDS_A_MINUTE: f32 = 175.0;
/// `say` lists its joke voices among the rest, so these are taken first.
const FAVOURITES: [&str; 4] = ["Tingting", "Ting-Ting", "Meijia", "Samantha"];
/// espeak-ng reads no kanji. This program, which is under the GPL too, writes them in kana.
const KANJI_READER: &str = "kakasi";

/// The best of them for `language`.
pub(crate) fn load(language: Language) -> Result<Named, Error> {
    #[cfg(windows)]
    if let Some(voice) = windows::find(language) {
        return Ok(voice);
    }
    match cfg!(target_os = "macos").then(|| Say::find("say", language)).flatten() {
        Some(say) => Ok((say.voice.clone(), Box::new(say))),
        None => Ok((espeak::PROGRAM.to_owned(), Box::new(Espeak::find(language)?))),
    }
}

fn speak_with(program: &str, args: &[&str], language: Language, text: &str) -> Result<Option<Sound>, Error> {
    UserCommand::new(program.to_owned(), args.iter().map(ToString::to_string).collect(), language)?.speak(text, 1.0)
}

fn output_of(program: &str, args: &[&str], input: &str) -> Result<String, Error> {
    let as_text = |bytes: Vec<u8>| Ok(String::from_utf8_lossy(&bytes).into_owned());
    process::run(Command::new(program).args(args), None, input, None, LIMITS, as_text)
}

fn rate(speed: f32) -> String {
    format!("{:.0}", WORDS_A_MINUTE * speed)
}

/// `locale` is such as `zh_CN` or `en-GB`.
fn is_locale_of(locale: &str, language: Language) -> bool {
    let wanted = match language {
        Language::ZH => "zh_CN".to_owned(),
        Language::ZH_TW => "zh_TW".to_owned(),
        _ if language.code() == "yue" => "zh_HK".to_owned(),
        _ => format!("{}_", language.code()),
    };
    locale.replace('-', "_").starts_with(&wanted)
}

struct Say {
    program: String,
    voice: String,
    language: Language,
}

impl Say {
    fn find(program: &str, language: Language) -> Option<Self> {
        let listing = output_of(program, &["-v", "?"], "").ok()?;
        // A line is a name, which may have spaces in it, a locale, and after # a greeting.
        let voices = listing.lines().filter_map(|line| line.split('#').next()?.trim().rsplit_once(' '));
        let suited = voices.filter(|(_, its)| is_locale_of(its, language)).map(|(name, _)| name.trim());
        let voice = suited.min_by_key(|name| !FAVOURITES.iter().any(|favourite| name.starts_with(favourite)))?;
        Some(Self { program: program.to_owned(), voice: voice.to_owned(), language })
    }
}

impl Speaker for Say {
    fn speak(&self, text: &str, speed: f32) -> Result<Option<Sound>, Error> {
        let args = ["-v", &self.voice, "-r", &rate(speed), "--data-format=LEI16@22050", "-o", "{out}", "-f", "-"];
        speak_with(&self.program, &args, self.language, text)
    }
}

struct Espeak {
    language: Language,
}

impl Espeak {
    fn find(language: Language) -> Result<Self, Error> {
        espeak::check_installed()?;
        if language.code() == "ja" && which::which(KANJI_READER).is_err() {
            return Err(Error::NoHelper { program: KANJI_READER });
        }
        let listing = output_of(espeak::PROGRAM, &[&format!("--voices={}", accent(language))], "")?;
        // The first line is a heading.
        if listing.lines().count() > 1 { Ok(Self { language }) } else { Err(Error::NoVoice { language }) }
    }

    /// The pieces of `text` as espeak-ng reads them best, each with its accent.
    fn script(&self, text: &str) -> Result<Vec<(&'static str, String)>, Error> {
        let own = accent(self.language);
        Ok(match self.language.code() {
            "zh" => chinese_script(own, text),
            "en" => vec![(own, text::english::spoken(text))],
            "ja" => vec![(own, output_of(KANJI_READER, &["-i", "utf8", "-o", "utf8", "-JH", "-s"], text)?)],
            _ => vec![(own, text.to_owned())],
        })
    }
}

impl Speaker for Espeak {
    fn speak(&self, text: &str, speed: f32) -> Result<Option<Sound>, Error> {
        let mut samples = Vec::new();
        for (accent, piece) in self.script(text)?.iter().filter(|(_, piece)| piece.contains(char::is_alphanumeric)) {
            let args = ["--stdin", "--stdout", "-b", "1", "-v", accent, "-s", &rate(speed)];
            if let Some(mut sound) = speak_with(espeak::PROGRAM, &args, self.language, piece)? {
                sound.trim();
                samples.append(&mut sound.samples);
            }
        }
        Ok((!samples.is_empty()).then_some(Sound { rate: SAMPLE_RATE, samples }))
    }
}

fn accent(language: Language) -> &'static str {
    match language.code() {
        "zh" => "cmn-latn-pinyin",
        "en" => "en-us",
        "no" | "nn" => "nb",
        code => code,
    }
}

/// Our own pinyin, which knows words and their changes of tone. English would be read as pinyin, so it stands apart.
fn chinese_script(pinyin: &'static str, text: &str) -> Vec<(&'static str, String)> {
    let mut script: Vec<(&str, String)> = Vec::new();
    for run in mandarin::runs(&text::chinese::spoken(text)) {
        let (accent, said) = match run {
            _ if run.starts_with(mandarin::has_reading) => (pinyin, mandarin::numbered(run)),
            _ if run.contains(char::is_alphabetic) => (accent(Language::EN), run.to_owned()),
            marks => (pinyin, format!("{marks} ")),
        };
        match script.last_mut().filter(|last| last.0 == accent) {
            Some((_, piece)) => *piece += &said,
            None => script.push((accent, said)),
        }
    }
    script
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    fn language(code: &str) -> Language {
        Language::from_code(code).unwrap()
    }

    #[test]
    fn espeak_says_each_language_that_the_cascade_offers_at_the_length_of_a_greeting() {
        let greetings = "zh 大家早上好|en Good morning|ja 皆さん、今日は良い天気です|ko 좋은 아침입니다|fr Bonjour à tous|\
                         de Guten Morgen|es Buenos días|pt Bom dia a todos|it Buongiorno a tutti|ru Доброе утро|\
                         ar صباح الخير|hi सुप्रभात दोस्तों|id Selamat pagi|th สวัสดีตอนเช้า|tr Günaydın herkese|\
                         vi Chào buổi sáng";
        for (code, text) in greetings.split('|').filter_map(|greeting| greeting.split_once(' ')) {
            let sound = Espeak::find(language(code)).unwrap().speak(text, 1.0).unwrap().unwrap();
            // Letters that it cannot read are named one by one, which takes far longer.
            assert!((500..3_000).contains(&sound.ms()), "{code}: {} ms", sound.ms());
        }
        assert!(Espeak::find(language("bo")).err().unwrap().to_string().contains("no voice for Tibetan"));
    }

    #[test]
    fn chinese_is_given_as_pinyin_and_the_english_in_it_as_english() {
        let script = chinese_script("pinyin", "银行用 iPhone，绿色占3%。");
        let said = Vec::from_iter(script.iter().map(|(accent, piece)| format!("{accent}: {}", text::one_line(piece))));
        let right = ["pinyin: yin2 hang2 yong4", "en-us: iPhone,", "pinyin: lv4 se4 zhan4 bai3 fen1 zhi1 san1 ."];
        assert_eq!(said, right);
    }

    #[test]
    fn say_gets_a_serious_voice_of_the_language_and_the_text_on_stdin() {
        let dir = tempfile::tempdir().unwrap();
        let program = dir.path().join("say").display().to_string();
        let script = r#"#!/bin/sh
            if [ "$2" = '?' ]; then printf '%s\n' 'Bad News   en_US    # Hello!' 'Samantha   en_US    # Hello!' \
                'Eddy (Chinese (China mainland)) zh_CN    # 你好！' 'Meijia  zh_TW  # 你好' 'Tingting   zh_CN    # 你好！'
            else echo "$2 $4" >"$0.asked" && espeak-ng --stdin -w "$7"; fi"#;
        fs::write(&program, script).unwrap();
        fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
        let voice = |language| Say::find(&program, language).map(|say| say.voice).unwrap_or_default();
        let voices = [Language::ZH, Language::ZH_TW, Language::EN, language("de")].map(voice);
        assert_eq!(voices, ["Tingting", "Meijia", "Samantha", ""]);
        assert!(Say::find(&program, Language::EN).unwrap().speak("--help me", 1.2).unwrap().unwrap().ms() > 300);
        assert_eq!(fs::read_to_string(program + ".asked").unwrap(), "Samantha 210\n");
    }
}
