use std::path::PathBuf;
use std::{fs, io, thread};

use include_skill_disk::{Snapshot, is_changed};
use tempfile::TempDir;

fn file(text: &str) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("notes.md");
    fs::write(&path, text).unwrap();
    (folder, path)
}

fn take(path: &PathBuf) -> Snapshot {
    Snapshot::take(path, 1 << 20).unwrap()
}

fn entries(folder: &TempDir) -> usize {
    fs::read_dir(folder).unwrap().count()
}

#[test]
fn a_file_that_was_written_made_or_removed_since_is_left_alone() {
    let texts = [None, Some(""), Some("one"), Some("two"), Some("one more")];
    for (before, after) in texts.iter().flat_map(|a| texts.map(|b| (*a, b))) {
        let (folder, path) = file("");
        let set = |text: Option<&str>| match text {
            Some(text) => fs::write(&path, text).unwrap(),
            None => _ = fs::remove_file(&path),
        };
        for new in [Some("ours"), None] {
            set(before);
            let seen = take(&path);
            set(after);
            let outcome = new.map_or_else(|| seen.remove(), |new| seen.replace(new.as_bytes()));
            let expected = match outcome {
                Ok(()) if before == after => new,
                Err(error) if before != after && is_changed(&error) => after,
                other => panic!("{before:?} to {after:?}: {other:?}"),
            };
            assert_eq!(fs::read_to_string(&path).ok().as_deref(), expected);
            assert_eq!(entries(&folder), usize::from(expected.is_some()));
        }
    }
}

#[test]
fn of_writers_at_once_none_is_told_of_a_success_that_was_lost() {
    let (folder, path) = file("");
    let append = || loop {
        let seen = take(&path);
        match seen.replace(&[seen.bytes().unwrap(), b"x"].concat()) {
            Ok(()) => return,
            // Windows may refuse to replace a file while another writer reads it.
            Err(error) if cfg!(windows) && error.kind() == std::io::ErrorKind::PermissionDenied => {
            }
            Err(error) => assert!(is_changed(&error), "{error}"),
        }
    };
    thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(|| (0..10).for_each(|_| append()))));
    assert_eq!((fs::read(&path).unwrap().len(), entries(&folder)), (40, 1));
}

#[test]
fn read_only_and_hard_linked_files_are_refused() {
    let (folder, path) = file("one");
    let refusal = || take(&path).replace(b"two").unwrap_err().to_string();
    fs::hard_link(&path, folder.path().join("twin.md")).unwrap();
    assert!(refusal().contains("hard link"));
    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    assert_eq!(refusal(), "it is read-only");
    assert!(take(&path).check_writable().is_err());
    assert_eq!(fs::read_to_string(&path).unwrap(), "one");
}

#[cfg(unix)]
#[test]
fn a_link_the_mode_and_the_owner_stay() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
    let (folder, path) = file("one");
    let link = folder.path().join("link.md");
    symlink("notes.md", &link).unwrap();
    // Only root can give a file away. For anyone else the owner is trivially kept.
    let _ = chown(&path, Some(1234), Some(5678));
    fs::set_permissions(&path, fs::Permissions::from_mode(0o751)).unwrap();
    let facts = || fs::metadata(&path).map(|file| (file.mode(), file.uid(), file.gid()));
    let before = facts().unwrap();
    take(&link).replace(b"two").unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "two");
    assert!(link.is_symlink());
    assert_eq!(facts().unwrap(), before);

    take(&link).private().replace(b"three").unwrap();
    assert_eq!(facts().unwrap().0 & 0o777, 0o600);
}

#[test]
fn what_is_written_beside_takes_a_free_name() {
    let (_folder, path) = file("one");
    for name in ["notes-2.md", "notes-3.md"] {
        let beside = take(&path).write_beside(name.as_bytes()).unwrap();
        assert_eq!(beside, path.with_file_name(name));
        assert_eq!(fs::read_to_string(beside).unwrap(), name);
    }
}

#[test]
fn only_a_regular_file_within_the_limit_is_read() {
    let (folder, path) = file("four");
    assert_eq!(Snapshot::take(&path, 4).unwrap().bytes().unwrap(), b"four");
    let kind = |path, limit| Snapshot::take(path, limit).unwrap_err().kind();
    assert_eq!(kind(path.as_path(), 3), io::ErrorKind::FileTooLarge);
    assert_eq!(kind(folder.path(), 1 << 20), io::ErrorKind::InvalidInput);
}
