use std::fs;
use std::path::Path;

use include_skill_disk::{Sources, remove_where, swap};

fn write(root: &Path, files: &[&str]) {
    for file in files {
        fs::create_dir_all(root.join(file).parent().unwrap()).unwrap();
        fs::write(root.join(file), file).unwrap();
    }
}

#[test]
fn a_second_swap_undoes_the_first() {
    for files in [&["a/1", "b/2"][..], &["a/1"], &["b/2"], &[]] {
        let root = tempfile::tempdir().unwrap();
        let at = |path: &str| root.path().join(path);
        write(root.path(), files);
        swap(&at("a"), &at("b"), &at("spare")).unwrap();
        assert_eq!(at("b/1").exists(), files.contains(&"a/1"));
        assert_eq!(at("a/2").exists(), files.contains(&"b/2"));
        swap(&at("a"), &at("b"), &at("spare")).unwrap();
        assert!(files.iter().all(|file| at(file).exists()));
    }
}

#[test]
fn only_our_files_and_the_folders_that_they_leave_empty_are_removed() {
    let root = tempfile::tempdir().unwrap();
    let out = root.path().join("out");
    write(&out, &["a/ours", "b/ours", "b/theirs"]);
    assert!(!remove_where(&out, |path| Ok(path.ends_with("ours"))).unwrap());
    let left = ["a", "b/ours", "b/theirs"].map(|path| out.join(path).exists());
    assert_eq!(left, [false, false, true]);
    assert!(remove_where(&out, |_| Ok(true)).unwrap());
}

#[test]
fn a_source_and_the_folders_above_it_are_out_of_reach() {
    let root = tempfile::tempdir().unwrap();
    write(root.path(), &["a/tea/file", "a/tea-2/file", "a/te/file"]);
    let mut sources = Sources::default();
    sources.add(root.path().join("a/tea/file"));
    let is_apart = |path| sources.ensure_apart(root.path().join(path)).is_ok();
    assert!(
        !["a/tea/file", "a/tea", "a/te/../tea", "."]
            .into_iter()
            .any(is_apart)
    );
    assert!(["a/tea-2", "a/te", "a/tea/new"].into_iter().all(is_apart));
}

#[cfg(unix)]
#[test]
fn so_is_each_link_on_the_way_to_it_and_no_other() {
    let root = tempfile::tempdir().unwrap();
    write(root.path(), &["real/tea/file"]);
    let links = [
        ("first", "second/"),
        ("second", "real"),
        ("other", "real"),
        ("loop", "loop"),
    ];
    for (link, to) in links {
        std::os::unix::fs::symlink(to, root.path().join(link)).unwrap();
    }
    let mut sources = Sources::default();
    sources.add(root.path().join("first/tea"));
    sources.add(root.path().join("loop/tea"));
    let is_apart = |path| sources.ensure_apart(root.path().join(path)).is_ok();
    assert!(
        !["first", "second", "real", "other/tea"]
            .into_iter()
            .any(is_apart)
    );
    assert!(is_apart("other"));
}
