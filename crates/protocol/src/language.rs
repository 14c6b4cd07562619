//! The languages that a direction can name.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// Codes as Whisper spells them, with their English names.
#[rustfmt::skip]
const LANGUAGES: &[(&str, &str)] = &[
    ("af", "Afrikaans"), ("am", "Amharic"), ("ar", "Arabic"), ("as", "Assamese"), ("az", "Azerbaijani"),
    ("ba", "Bashkir"), ("be", "Belarusian"), ("bg", "Bulgarian"), ("bn", "Bengali"), ("bo", "Tibetan"),
    ("br", "Breton"), ("bs", "Bosnian"), ("ca", "Catalan"), ("cs", "Czech"), ("cy", "Welsh"), ("da", "Danish"),
    ("de", "German"), ("el", "Greek"), ("en", "English"), ("es", "Spanish"), ("et", "Estonian"), ("eu", "Basque"),
    ("fa", "Persian"), ("fi", "Finnish"), ("fo", "Faroese"), ("fr", "French"), ("gl", "Galician"), ("gu", "Gujarati"),
    ("ha", "Hausa"), ("haw", "Hawaiian"), ("he", "Hebrew"), ("hi", "Hindi"), ("hr", "Croatian"),
    ("ht", "Haitian Creole"), ("hu", "Hungarian"), ("hy", "Armenian"), ("id", "Indonesian"), ("is", "Icelandic"),
    ("it", "Italian"), ("ja", "Japanese"), ("jw", "Javanese"), ("ka", "Georgian"), ("kk", "Kazakh"), ("km", "Khmer"),
    ("kn", "Kannada"), ("ko", "Korean"), ("la", "Latin"), ("lb", "Luxembourgish"), ("ln", "Lingala"), ("lo", "Lao"),
    ("lt", "Lithuanian"), ("lv", "Latvian"), ("mg", "Malagasy"), ("mi", "Maori"), ("mk", "Macedonian"),
    ("ml", "Malayalam"), ("mn", "Mongolian"), ("mr", "Marathi"), ("ms", "Malay"), ("mt", "Maltese"),
    ("my", "Burmese"), ("ne", "Nepali"), ("nl", "Dutch"), ("nn", "Nynorsk"), ("no", "Norwegian"), ("oc", "Occitan"),
    ("pa", "Punjabi"), ("pl", "Polish"), ("ps", "Pashto"), ("pt", "Portuguese"), ("ro", "Romanian"),
    ("ru", "Russian"), ("sa", "Sanskrit"), ("sd", "Sindhi"), ("si", "Sinhala"), ("sk", "Slovak"), ("sl", "Slovenian"),
    ("sn", "Shona"), ("so", "Somali"), ("sq", "Albanian"), ("sr", "Serbian"), ("su", "Sundanese"), ("sv", "Swedish"),
    ("sw", "Swahili"), ("ta", "Tamil"), ("te", "Telugu"), ("tg", "Tajik"), ("th", "Thai"), ("tk", "Turkmen"),
    ("tl", "Tagalog"), ("tr", "Turkish"), ("tt", "Tatar"), ("uk", "Ukrainian"), ("ur", "Urdu"), ("uz", "Uzbek"),
    ("vi", "Vietnamese"), ("yi", "Yiddish"), ("yo", "Yoruba"), ("yue", "Cantonese"), ("zh", "Chinese"),
];

/// A spoken language and, for Chinese, the script to write it in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Language {
    /// Its code and its name.
    entry: &'static (&'static str, &'static str),
    traditional: bool,
}

impl Language {
    /// English.
    pub const EN: Self = Self { entry: &("en", "English"), traditional: false };
    /// Chinese in simplified characters.
    pub const ZH: Self = Self { entry: &("zh", "Chinese"), traditional: false };
    /// Chinese in traditional characters.
    pub const ZH_TW: Self = Self { traditional: true, ..Self::ZH };
    /// Cantonese.
    pub const YUE: Self = Self { entry: &("yue", "Cantonese"), traditional: false };

    /// Every language, by code.
    pub fn all() -> impl Iterator<Item = Self> {
        LANGUAGES.iter().map(|entry| Self { entry, traditional: false })
    }

    /// The language with this bare code, such as `zh`, in any letter case.
    pub fn from_code(code: &str) -> Option<Self> {
        Self::all().find(|language| language.code().eq_ignore_ascii_case(code))
    }

    /// The bare code, which is `zh` for both scripts.
    pub fn code(self) -> &'static str {
        self.entry.0
    }

    /// Whether they are one language, in whatever script.
    pub fn is(self, other: Self) -> bool {
        self.code() == other.code()
    }

    /// The language of this tag, as events spell it, in any letter case.
    pub fn from_tag(tag: &str) -> Option<Self> {
        Self::all().chain([Self::ZH_TW]).find(|language| language.to_string().eq_ignore_ascii_case(tag))
    }

    /// The English name.
    pub fn name(self) -> &'static str {
        self.entry.1
    }

    /// Whether it is written with spaces between words.
    pub fn is_spaced(self) -> bool {
        !matches!(self.code(), "zh" | "yue" | "ja" | "th" | "lo" | "km" | "my" | "bo")
    }

    /// Chinese in this language's script, a character for a character, as models write either. Others are left alone.
    pub fn in_script(self, text: &str) -> String {
        match self {
            Self::ZH => hanconv::t2s(text),
            Self::ZH_TW => hanconv::s2tw(hanconv::t2s(text)),
            _ => text.to_owned(),
        }
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.traditional { "zh-TW" } else { self.code() })
    }
}

impl Serialize for Language {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Language {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_tag(&String::deserialize(deserializer)?).ok_or_else(|| de::Error::custom("unknown language"))
    }
}
