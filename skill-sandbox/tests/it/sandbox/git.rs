//! Git in a repository, in a subfolder of one, and in a linked worktree.

use std::fs;

use include_skill_sandbox::{Exit, GitAccess, LocalExecutor, Process, Scratch};
use include_skill_testing::lacks;

use super::isolation::{isolated, works};
use super::{Site, confined, lacks_namespaces, succeeds};

/// `workspace` is a repository with a subfolder `app`. `linked` and `other` are worktrees of it.
async fn repository() -> Option<Site> {
    if lacks_namespaces() || lacks("git") {
        return None;
    }
    let site = Site::new();
    let script = "git init -q && git config user.name t && git config user.email t@example.com && \
                  mkdir app lib && echo a > app/a && echo b > lib/b && ln -s ../outside/file link && \
                  git add . && git commit -qm first && echo secret > .env && \
                  git worktree add -q ../linked && git worktree add -q ../other";
    succeeds(LocalExecutor::unconfined(), &site.sh(script)).await;
    Some(site)
}

fn in_folder(site: &Site, folder: &str, script: &str) -> Process {
    isolated(Process::new("sh", site.path(folder)))
        .with_args(["-c", script])
        .with_writable(site.path(folder))
        .with_git(GitAccess::Commit)
}

#[tokio::test]
async fn a_commit_works_from_each_place_and_prints_no_complaint() {
    let Some(site) = repository().await else {
        return;
    };
    for folder in ["workspace/app", "linked", "workspace"] {
        let script = "echo x > new && git add new && git diff --name-only HEAD && \
                      git commit -qam second && git worktree prune 2> /dev/null";
        let output = confined(&in_folder(&site, folder, script)).await;
        assert_eq!((output.exit(), output.stderr()), (Exit::Code(0), ""));
        assert_eq!(output.stdout().trim_start_matches("app/"), "new\n");
    }
    assert!(site.path("workspace/.git/worktrees/other/HEAD").exists());
}

#[tokio::test]
async fn a_subfolder_sees_tracked_files_only_and_cannot_change_them() {
    let Some(site) = repository().await else {
        return;
    };
    let script = "cat ../lib/b; ! cat ../.env && ! cat ../link && ! echo x >> ../lib/b";
    assert_eq!(
        works(&in_folder(&site, "workspace/app", script)).await,
        "b\n"
    );
}

#[tokio::test]
async fn hooks_and_settings_stay_as_they_are_unless_the_host_allows() {
    let Some(site) = repository().await else {
        return;
    };
    let git = site.path("workspace/.git");
    fs::remove_dir_all(git.join("hooks")).unwrap();
    let settings = fs::read(git.join("config")).unwrap();
    let attempts = format!(
        "git config core.editor x || mkdir -p {git:?}/hooks/x || mv {git:?}/hooks {git:?}/old || \
         mv {git:?} {git:?}-old || rm {git:?}/config || echo refused; echo .. > {git:?}/commondir"
    );
    for folder in ["workspace", "workspace/app", "linked"] {
        assert_eq!(
            works(&in_folder(&site, folder, &attempts)).await,
            "refused\n"
        );
        assert_eq!(fs::read(git.join("config")).unwrap(), settings);
        assert!(!git.join("commondir").exists());
    }
    works(&in_folder(&site, "linked", "! echo x > .git")).await;
    let change = in_folder(&site, "linked", "git config core.editor x");
    works(&change.with_git(GitAccess::Configure)).await;
}

#[tokio::test]
async fn a_planted_git_file_opens_no_other_repository() {
    let Some(site) = repository().await else {
        return;
    };
    for target in ["../workspace/.git", "../workspace/.git/worktrees/other"] {
        fs::write(site.path("outside/.git"), format!("gitdir: {target}\n")).unwrap();
        works(&in_folder(
            &site,
            "outside",
            "test ! -e ../workspace/.git/HEAD",
        ))
        .await;
    }
}

#[tokio::test]
async fn a_worktree_that_the_session_made_is_its_own_to_use_and_prune() {
    let Some(site) = repository().await else {
        return;
    };
    let scratch = Scratch::new().unwrap();
    for script in [
        "git worktree add -q /tmp/trial",
        "cd /tmp/trial && git commit -q --allow-empty -m trial",
        "rm -r /tmp/trial && git worktree prune; test ! -e .git/worktrees/trial",
    ] {
        works(&in_folder(&site, "workspace", script).with_scratch(scratch.clone())).await;
    }
}
