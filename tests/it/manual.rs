//! The pages of the manual lead to each other, on disk and in rustdoc.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{BrokenLink, Event, LinkType, Options, Parser, Tag, TagEnd};

fn pages(folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

/// The kind, the label and the target of each link that stays in the repository.
fn links(page: &Path) -> Vec<(LinkType, String, String)> {
    let text = fs::read_to_string(page).unwrap();
    let undefined = |link: BrokenLink<'_>| panic!("{page:?} does not define {:?}", link.reference);
    Parser::new_with_broken_link_callback(&text, Options::ENABLE_TABLES, Some(undefined))
        .filter_map(|event| match event {
            Event::Start(Tag::Link {
                link_type,
                id,
                dest_url,
                ..
            }) if !dest_url.contains(':') => {
                Some((link_type, id.to_string(), dest_url.to_string()))
            }
            _ => None,
        })
        .collect()
}

/// The anchors that GitHub and rustdoc make of a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let (mut anchors, mut heading) = (Vec::new(), String::new());
    for event in Parser::new(&fs::read_to_string(page).unwrap()) {
        match event {
            Event::Start(Tag::Heading { .. }) => heading.clear(),
            Event::Text(text) | Event::Code(text) => heading += &text,
            Event::End(TagEnd::Heading(_)) => {
                heading.retain(|letter| letter.is_alphanumeric() || " -_".contains(letter));
                anchors.push(heading.to_lowercase().replace(' ', "-"));
            }
            _ => {}
        }
    }
    anchors
}

#[test]
fn every_link_and_anchor_leads_somewhere() {
    for page in pages("docs")
        .into_iter()
        .chain(["README.md", "examples/README.md"].map(Into::into))
    {
        for (_, _, target) in links(&page) {
            let (file, anchor) = target.split_once('#').unwrap_or((&target, ""));
            let file = match file {
                "" => page.clone(),
                _ => page.with_file_name(file),
            };
            let is_there = |anchor| anchors(&file).iter().any(|known| known == anchor);
            assert!(
                file.exists() && (anchor.is_empty() || is_there(anchor)),
                "{page:?} links to {target}"
            );
        }
    }
}

#[test]
fn every_page_is_in_the_readme_and_each_for_users_is_in_one_crate() {
    let read = |path: &str| fs::read_to_string(path).unwrap();
    let (readme, root) = (read("README.md"), read("src/guide.rs"));
    let guides = root + &read("skill-runtime/src/guide.rs") + &read("skill-eval/src/lib.rs");
    for page in pages("docs") {
        let name = page.file_stem().unwrap().to_str().unwrap();
        let file = format!("docs/{name}.md");
        assert!(readme.contains(&format!("({file})")), "{file}");
        let modules = guides.matches(&file).count();
        let is_for_users = !["architecture", "performance"].contains(&name);
        assert_eq!(modules, usize::from(is_for_users), "{file}");
    }
}

#[test]
fn the_links_of_each_guide_are_redefined_for_rustdoc() {
    redefine("src/guide.rs", "src/guide_links.md");
    redefine("skill-runtime/src/guide.rs", "skill-runtime/docs/links.md");
}

fn redefine(guide: &str, stored: &str) {
    let guide = fs::read_to_string(guide).unwrap();
    let is_own = |file: &str| guide.contains(&format!("docs/{file}"));
    let mut definitions = BTreeMap::new();
    for page in pages("docs") {
        if !is_own(page.file_name().unwrap().to_str().unwrap()) {
            continue;
        }
        for (kind, label, target) in links(&page) {
            let (file, anchor) = target.split_at(target.find('#').unwrap_or(target.len()));
            if file.is_empty() {
                continue;
            }
            let is_reference = kind == LinkType::Reference;
            assert!(is_reference, "{page:?}: link to {target} as [text][label]");
            let item = match file.strip_suffix(".md").filter(|_| is_own(file)) {
                Some(name) => format!("::{}{anchor}", name.replace('-', "_")),
                None => "#elsewhere".to_owned(),
            };
            let line = format!("[{label}]: mod@crate::guide{item}\n");
            let other = definitions.insert(label, line.clone());
            assert!(other.is_none_or(|other| other == line), "{line}");
        }
    }
    let text = definitions.into_values().collect::<String>() + "\n";
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(stored, &text).unwrap();
    }
    assert!(
        fs::read_to_string(stored).unwrap() == text,
        "run `UPDATE_DOCS=1 cargo test manual`"
    );
}
