//! Random layouts and random commands, after each of which every file of the user's is still there.

use std::collections::BTreeMap;
use std::fs;

use fastrand::Rng;
use walkdir::WalkDir;

use crate::command::Project;
use crate::installing::skill;

const LAYOUTS: u64 = 20;
const STEPS: usize = 14;

const SOURCES: [&str; 6] = [
    "skills",
    "skills",
    "skills/tea",
    "other",
    "node_modules/pot",
    ".",
];
const PLACES: [&str; 6] = [
    "skills",
    "skills/tea/out",
    "out",
    "out/skills",
    ".",
    "linked",
];
const LINKS: [(&str, &str); 5] = [
    (".claude/skills", "../skills"),
    (".agents/skills/tea", "../../skills/tea"),
    ("linked", "skills"),
    ("out/skills", "../skills"),
    ("skills/coffee/beans.md", "../tea/notes.md"),
];

struct World {
    random: Rng,
    project: Project,
    /// The user's own files, which stay where they are. `--fix` may add quotes.
    originals: BTreeMap<String, String>,
    /// What the user added to copies and packs, which may be set aside, and which `--force` may take.
    additions: Vec<String>,
    history: Vec<String>,
}

impl World {
    fn new(seed: u64) -> Self {
        let (mut random, mut project) = (Rng::with_seed(seed), Project::new());
        let mut originals = BTreeMap::new();
        for folder in [
            "skills/tea",
            "skills/coffee",
            "other/tea",
            "node_modules/pot/mate",
        ] {
            let name = folder.rsplit('/').next().unwrap();
            let text = skill(name, folder).replace("Brews.", "Brews it #hot");
            originals.insert(format!("{folder}/SKILL.md"), text);
            originals.insert(format!("{folder}/notes.md"), folder.to_owned());
        }
        for stray in [
            "skills/README.md",
            "skills/tea/.venv/lib",
            "tea.zip",
            "plugin.json",
        ] {
            if random.u8(..4) == 0 {
                originals.insert(stray.to_owned(), stray.to_owned());
            }
        }
        for (path, text) in &originals {
            project = project.file(path, text);
        }
        for (link, target) in LINKS.into_iter().filter(|_| random.bool()) {
            project = project.symlink(link, target);
        }
        Self {
            random,
            project,
            originals,
            additions: Vec::new(),
            history: vec![format!("seed {seed}")],
        }
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    fn command(&mut self) -> String {
        let (source, place) = (self.pick(&SOURCES), self.pick(&PLACES));
        let verb = self.pick(&["install", "install", "uninstall", "pack", "pack", "check"]);
        match verb {
            "check" => return format!("check --fix {source}"),
            "pack" => {
                let target = self.pick(&["plugin", "plugin", "plugin", "well-known", "openai"]);
                let place = self.pick(&[".", ".", "out", place]);
                let exclude = self.pick(&["", " --exclude notes.md"]);
                return format!("pack {source} --target {target} --name x --out {place}{exclude}");
            }
            _ => {}
        }
        let by_name = verb == "uninstall" && self.random.bool();
        let source = if by_name { "tea" } else { source };
        let mut line = format!("{verb} {source}");
        let to = self.pick(&["", " --agent claude", " --to "]);
        line.extend([to, if to == " --to " { place } else { "" }]);
        // Told to, `--force` does replace a skill of the user's that it was not given as a source.
        let is_told = line.ends_with("--to skills") && !source.starts_with("skills");
        if !is_told && self.random.bool() {
            self.additions.clear();
            line += " --force";
        }
        if verb == "install" {
            line += self.pick(&["", " --prune"]);
        }
        line
    }

    fn add_to_a_copy(&mut self) {
        let folder = self.pick(&[".agents/skills", ".claude/skills", "out", "out/skills"]);
        let folder = self
            .project
            .path()
            .join(folder)
            .join(self.pick(&["tea", "mate"]));
        let text = format!("addition-{}", self.history.len());
        let file = folder.join(self.pick(&[".", "node_modules"])).join(&text);
        if folder.is_dir() {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(&file, &text).unwrap();
            self.history.push(format!("write {file:?}"));
            self.additions.push(text);
        }
    }

    fn assert_nothing_is_lost(&self) {
        let story = self.history.join("\n");
        for (path, text) in &self.originals {
            let found = fs::read_to_string(self.project.path().join(path)).unwrap_or_default();
            assert_eq!(&found.replace('"', ""), text, "{path}, after\n{story}");
        }
        for name in &self.additions {
            let mut files = WalkDir::new(self.project.path()).into_iter().flatten();
            let is_there = files.any(|file| file.file_name() == name.as_str());
            assert!(is_there, "{name}, after\n{story}");
        }
    }
}

#[test]
fn no_sequence_of_commands_costs_the_user_a_file() {
    let mut successes = 0;
    for seed in 0..LAYOUTS {
        let mut world = World::new(seed);
        for _ in 0..STEPS {
            let line = world.command();
            let ran = world.project.line(&line);
            assert!(ran.code <= 1, "{line}: {}", ran.stderr);
            successes += usize::from(ran.code == 0);
            world.history.push(line);
            world.assert_nothing_is_lost();
            world.add_to_a_copy();
        }
    }
    // Refusing everything would lose nothing either.
    assert!(successes * 4 > LAYOUTS as usize * STEPS, "{successes}");
}
