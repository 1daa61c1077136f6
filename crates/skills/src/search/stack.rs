//! The languages and frameworks that a project has, and the skills that are for others.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::fs;
use std::path::Path;

use foldhash::HashSet;

use crate::file::read_within;
use crate::skill::{Origin, Skill};

/// The words for a language; the endings of its files and manifests; and its frameworks, as manifests name them.
const LANGUAGES: [(&str, &str, &str); 15] = [
    ("python pytest pypi", ".py pyproject.toml requirements.txt", "django fastapi flask pytorch"),
    (
        "javascript typescript nodejs npm",
        ".js .ts .jsx .tsx package.json",
        "react vue angular svelte nextjs nuxt nestjs jest",
    ),
    ("rust cargo", ".rs Cargo.toml", ""),
    ("golang go", ".go go.mod", ""),
    ("java junit jpa", ".java pom.xml build.gradle", "spring springboot quarkus"),
    ("kotlin", ".kt build.gradle.kts", "ktor"),
    ("csharp dotnet aspnet fsharp", ".cs .fs .csproj .sln", ""),
    ("swift swiftui", ".swift .xcodeproj", ""),
    ("ruby rspec", ".rb Gemfile", "rails"),
    ("php", ".php composer.json", "laravel symfony"),
    ("cpp", ".cpp .cc .cxx .hpp CMakeLists.txt", ""),
    ("dart flutter", ".dart pubspec.yaml", ""),
    ("perl", ".pl .pm", ""),
    ("elixir", ".ex mix.exs", ""),
    ("scala", ".scala build.sbt", ""),
];
/// The frameworks whose package has another name.
const PACKAGES: [(&str, &str); 3] = [("nextjs", "\"next\""), ("springboot", "spring"), ("pytorch", "torch")];
/// A description may name these for the skill's own scripts.
const SCRIPTING: [&str; 5] = ["python", "javascript", "typescript", "nodejs", "npm"];
const OTHERS_CODE: [&str; 6] = ["node_modules", "target", "vendor", "venv", "dist", "build"];
const MOST_FOLDERS: usize = 200;
const MOST_MANIFESTS: usize = 24;

/// Looks at the project only when a skill makes that necessary.
pub(super) struct Stack<'a> {
    root: Option<&'a Path>,
    survey: OnceCell<Survey>,
}

#[derive(Default)]
struct Survey {
    /// Positions in [`LANGUAGES`].
    languages: HashSet<usize>,
    manifests: Vec<String>,
}

impl<'a> Stack<'a> {
    pub fn of(root: Option<&'a Path>) -> Self {
        Self { root, survey: OnceCell::new() }
    }

    /// Whether `skill` is a library's, and for stacks that the project lacks and the request does not name.
    pub fn is_foreign(&self, skill: &Skill, request: &str) -> bool {
        let Some(root) = self.root.filter(|root| skill.origin == Origin::Root && !skill.root.starts_with(root)) else {
            return false;
        };
        let opening = skill.description.split(". ").next().unwrap_or_default();
        let described =
            words(opening).skip(1).filter(|word| word.starts_with(char::is_uppercase)).map(str::to_lowercase);
        let named = words(&skill.name).map(str::to_lowercase);
        let all: Vec<String> = named.chain(described.filter(|word| !SCRIPTING.contains(&&**word))).collect();
        let stacks: Vec<(&str, usize)> = all.iter().filter_map(|word| Some((&**word, language_of(word)?))).collect();
        if stacks.is_empty() {
            return false;
        }
        let survey = self.survey.get_or_init(|| survey(root));
        let request =
            request.replace(".js", "js").replace("C#", "csharp").replace("C++", "cpp").replace(".NET", "dotnet");
        // In lower case, "go" is a verb.
        let asked: Vec<String> = words(&request).filter(|word| *word != "go").map(str::to_lowercase).collect();
        let is_at_hand = |&(word, language): &(&str, usize)| {
            let is_framework = among(LANGUAGES[language].2, word);
            let package = PACKAGES.iter().find(|package| package.0 == word).map_or(word, |package| package.1);
            let is_used = survey.manifests.is_empty() || survey.manifests.iter().any(|text| text.contains(package));
            asked.iter().any(|own| own == word || own == package || !is_framework && language_of(own) == Some(language))
                || survey.languages.contains(&language) && (!is_framework || is_used)
        };
        // A project without code yet may become anything.
        !survey.languages.is_empty() && !stacks.iter().any(is_at_hand)
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).map(|word| word.trim_end_matches(|c: char| c.is_ascii_digit()))
}

fn among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|own| own == word)
}

fn language_of(word: &str) -> Option<usize> {
    LANGUAGES.iter().position(|(names, _, frameworks)| among(names, word) || among(frameworks, word))
}

/// The folders nearest the top, where manifests are.
fn survey(root: &Path) -> Survey {
    let (mut survey, mut folders) = (Survey::default(), VecDeque::from([root.to_owned()]));
    for _ in 0..MOST_FOLDERS {
        let Some(folder) = folders.pop_front() else { break };
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let ending = name.rfind('.').map_or("", |dot| &name[dot..]);
            let manifest_of = LANGUAGES.iter().position(|language| among(language.1, &name));
            survey
                .languages
                .extend(manifest_of.or_else(|| LANGUAGES.iter().position(|language| among(language.1, ending))));
            if manifest_of.is_some() && survey.manifests.len() < MOST_MANIFESTS {
                let bytes = read_within(&entry.path(), 1 << 20).unwrap_or_default();
                survey.manifests.push(String::from_utf8_lossy(&bytes).to_lowercase());
            }
            if entry.file_type().is_ok_and(|kind| kind.is_dir())
                && !name.starts_with('.')
                && !OTHERS_CODE.contains(&&*name)
            {
                folders.push_back(entry.path());
            }
        }
    }
    survey
}
