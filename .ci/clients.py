"""Real clients against our packs, installs and MCP server. Run it through `.ci/clients`.

No model is called: the agents talk to a server here, which keeps each request, and refuses it unless
a check has scripted the answer.
"""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import tempfile
import threading
import zipfile
from collections.abc import Callable
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import scripted

BINARY: str = sys.argv[1]
SCHEMAS: Path = Path(sys.argv[2]).absolute()
OWN_SKILLS: Path = Path("skills").absolute()
LIBRARY_SKILLS: Path = Path("examples/library/skills").absolute()
REQUESTS: list[str] = []
TURNS: list[scripted.Turn] = []


class Handler(SimpleHTTPRequestHandler):
    def do_POST(self) -> None:
        REQUESTS.append(self.rfile.read(int(self.headers["content-length"])).decode())
        if not TURNS:
            return self.send_error(400)
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        self.wfile.write(scripted.stream(self.path, TURNS.pop(0)))

    def log_message(self, format: str, *args: object) -> None:
        pass


class Site:
    """A project, a home folder, and a server of the project's `site` folder."""

    def __init__(self, root: Path) -> None:
        self.root: Path = root
        self.project: Path = root / "project"
        for folder in ("project", "home"):
            (root / folder).mkdir()
        handler = partial(Handler, directory=self.project / "site")
        self.server: ThreadingHTTPServer = ThreadingHTTPServer(("127.0.0.1", 0), handler)
        threading.Thread(target=self.server.serve_forever, daemon=True).start()
        self.url: str = f"http://127.0.0.1:{self.server.server_port}"
        self.environment: dict[str, str] = {
            "PATH": os.environ["PATH"],
            "HOME": str(root / "home"),
            "CLAUDE_CONFIG_DIR": str(root / "claude"),
            "CODEX_HOME": str(root / "codex"),
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": "not-a-key",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DO_NOT_TRACK": "1",
        }

    def run(self, *command: str | Path, must_pass: bool = True) -> str:
        done = subprocess.run(
            command, cwd=self.project, env=self.environment, stdin=subprocess.DEVNULL,
            capture_output=True, text=True, timeout=120,
        )
        assert done.returncode == 0 or not must_pass, f"{command}:\n{done.stdout}{done.stderr}"
        return done.stdout

    def sent_by(self, *command: str) -> str:
        """What an agent sends to its model."""
        REQUESTS.clear()
        output = self.run(*command, must_pass=False)
        assert REQUESTS, f"{command} called no model:\n{output}"
        return "\n".join(REQUESTS)

    def write(self, path: str, text: str) -> None:
        (self.project / path).parent.mkdir(parents=True, exist_ok=True)
        (self.project / path).write_text(text)

    def skill(self, name: str, description: str, fields: str = "", body: str = "Do it.") -> None:
        text = f"---\nname: {name}\ndescription: {description}\n{fields}---\n{body}\n"
        self.write(f"own/{name}/SKILL.md", text)

    def point_codex_here(self) -> None:
        self.write(
            "../codex/config.toml",
            'model = "none"\nmodel_provider = "here"\ncheck_for_update_on_startup = false\n'
            "[analytics]\nenabled = false\n[features]\nplugins = false\n"
            f'[model_providers.here]\nname = "here"\nbase_url = "{self.url}"\nwire_api = "responses"\n',
        )

    def flagged(self, target: str) -> set[str]:
        """The skills in `own` of which `check --target` has something to say."""
        lines = self.run(BINARY, "check", "own", "--target", target, "--format", "json").splitlines()
        return {row["name"] for row in map(json.loads, lines) if row["diagnostics"]}


def files(root: Path) -> dict[str, bytes]:
    found = (path for path in root.rglob("*") if path.is_file() and ".include-skill" not in path.parts)
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in found}


def npm_skills_installs_a_well_known_pack_byte_for_byte(site: Site) -> None:
    site.run(BINARY, "pack", OWN_SKILLS, LIBRARY_SKILLS, "--target", "well-known", "--out", "site")
    site.run("skills", "add", site.url, "--skill", "*", "--agent", "claude-code", "--copy", "--yes")
    site.run(BINARY, "install", OWN_SKILLS, LIBRARY_SKILLS, "--to", "ours")
    theirs = files(site.project / ".claude/skills")
    assert "release-notes/scripts/bullets.sh" in theirs and "version-bump/SKILL.md" in theirs, list(theirs)
    assert theirs == files(site.project / "ours")


def npm_skills_lists_what_we_installed(site: Site) -> None:
    for flags, their_flags in (([], []), (["--user"], ["--global"])):
        for ours, theirs in (("claude", "claude-code"), ("cursor", "cursor"), ("windsurf", "windsurf")):
            site.run(BINARY, "install", LIBRARY_SKILLS, "--agent", ours, *flags)
            listed = json.loads(site.run("skills", "list", "--agent", theirs, "--json", *their_flags))
            assert sorted(row["name"] for row in listed) == ["release-notes", "version-bump"], (ours, listed)
            site.run(BINARY, "uninstall", LIBRARY_SKILLS, "--agent", ours, *flags)


def python_reads_the_uploads_with_their_modes(site: Site) -> None:
    original = files(LIBRARY_SKILLS / "release-notes")
    for target, name in (("claude", "release-notes.skill"), ("openai", "release-notes.zip")):
        site.run(BINARY, "pack", LIBRARY_SKILLS, "--target", target, "--out", "out")
        with zipfile.ZipFile(site.project / "out" / name) as archive:
            assert archive.testzip() is None
            assert set(archive.namelist()) == {f"release-notes/{path}" for path in original}
            script = archive.getinfo("release-notes/scripts/bullets.sh")
            assert archive.read(script) == original["scripts/bullets.sh"]
            assert (script.create_system, script.external_attr >> 16) == (3, 0o100755)


def pack_plugin(site: Site) -> None:
    site.write(
        "Cargo.toml",
        '[package]\nname = "Tea_kettle"\nversion = "1.2.3"\ndescription = "Brews tea."\n'
        'authors = ["Kettle <kettle@example.com>"]\nlicense = "MIT"\nkeywords = ["tea"]\n'
        'homepage = "https://example.com"\nrepository = "https://example.com/kettle"\n',
    )
    site.skill("brew", "Brews a pot of oolong.")
    site.run(BINARY, "pack", "own", "--target", "plugin", "--out", "plugin")


def claude_code_validates_and_loads_a_plugin(site: Site) -> None:
    pack_plugin(site)
    verdict = site.run("claude", "plugin", "validate", "plugin")
    assert verdict.rstrip().endswith("Validation passed"), verdict
    assert "tea-kettle:brew" in site.sent_by("claude", "--plugin-dir", "plugin", "--print", "Hello.")


def the_manifests_fit_their_published_schemas(site: Site) -> None:
    pack_plugin(site)
    for schema, draft, manifest in (
        ("agent-plugins-1.0.0.json", "draft2020", "plugin.json"),
        ("claude-code-plugin-manifest.json", "draft7", ".claude-plugin/plugin.json"),
    ):
        options = (f"--spec={draft}", "--strict=false", "--validate-formats=false")
        site.run("ajv", "validate", *options, "-s", SCHEMAS / schema, "-d", f"plugin/{manifest}")


def claude_code_sees_every_skill_over_mcp(site: Site) -> None:
    for number in range(60):
        site.skill(f"task-{number}", "Does one of many things. " * 12 + f"Ends with mark {number}.")
    server = {"command": BINARY, "args": ["serve", str(site.project / "own")]}
    site.environment["CLAUDE_CODE_MAX_MCP_DESCRIPTION_LENGTH"] = "2048"
    sent = site.sent_by("claude", "--print", "Hello.", "--mcp-config", json.dumps({"mcpServers": {"own": server}}))
    unseen = [number for number in range(60) if f"Ends with mark {number}." not in sent]
    assert not unseen and "[truncated]" not in sent, unseen


def claude_code_rewrites_what_check_says_it_does(site: Site) -> None:
    site.skill("bare", "Names a price.", body="It costs $1 a cup.")
    site.skill("escaped", "Names a price.", body="It costs \\$1 a cup.")
    site.run(BINARY, "install", "own", "--agent", "claude", "--user")
    assert site.flagged("claude-code") == {"bare"}
    assert "It costs oolong a cup." in site.sent_by("claude", "--print", "/bare green oolong")
    assert "It costs $1 a cup." in site.sent_by("claude", "--print", "/escaped green oolong")


def codex_ignores_what_check_says_it_does(site: Site) -> None:
    site.skill("for-anyone", "Is offered.")
    for name in ("hidden-once", "hidden-twice"):
        site.skill(name, "Is for users only.", "disable-model-invocation: true\n")
    site.write("own/hidden-twice/agents/openai.yaml", "policy: {allow_implicit_invocation: false}\n")
    site.run(BINARY, "install", "own", "--agent", "codex", "--user")
    site.point_codex_here()
    sent = site.sent_by("codex", "exec", "--skip-git-repo-check", "Hello.")
    assert [name in sent for name in ("for-anyone", "hidden-once", "hidden-twice")] == [True, True, False]
    assert site.flagged("codex") == {"hidden-once"}


def record_and_replay(site: Site, agent: str, permission: str, turns: list[scripted.Turn]) -> None:
    """`turns` write `cup.txt`, then look around, and then load the skill."""
    site.skill("tea", "Brews tea.", body="The installed copy.")
    site.run(BINARY, "install", "own", "--agent", agent, "--user")
    site.skill("tea", "Brews tea.", body="The copy under test.")
    assertions = [{"type": "contains", "value": "green", "file": "cup.txt"}, "It gives a time"]
    evals = [{"id": "cup", "prompt": "Brew.", "assertions": assertions}, {"query": "Tea?", "should_trigger": True}]
    site.write("own/tea/evals/evals.json", json.dumps(evals))
    yes, no = (json.dumps({"1": {"evidence": "Seen.", "passed": passed}}) for passed in (True, False))
    REQUESTS.clear()
    TURNS[:] = [turns[0], "For 3 minutes.", yes, "No idea.", no, *turns[1:]]
    flags = ("eval", "own", "--baseline", "--format", "json")
    recorded = site.run(BINARY, *flags, "--record", "--agent", agent, "--agent-arg", permission)
    assert not TURNS and not any("The installed copy" in sent for sent in REQUESTS)
    assert "The copy under test" in REQUESTS[0]
    assert not any(mark in REQUESTS[3] for mark in ("Brews tea", "tea/SKILL.md", "The copy under test"))
    site.environment["PATH"] = "/usr/bin:/bin"
    for output in (recorded, site.run(BINARY, *flags)):
        cup, trigger = (json.loads(line)["runs"] for line in output.splitlines())
        assert [(run["pass_rate"], run["tokens"]) for run in cup] == [(1, 220), (0, 110)], cup
        assert trigger[0]["taken_by"] == ["tea"] and trigger[0]["agent"]["version"][0].isdigit(), trigger


def claude_code_runs_evals(site: Site) -> None:
    turns: list[scripted.Turn] = [
        ("Write", {"file_path": "cup.txt", "content": "green"}),
        ("Bash", {"command": "ls"}),
        ("Skill", {"skill": "eval:tea"}),
    ]
    record_and_replay(site, "claude", "--permission-mode=acceptEdits", turns)


def codex_runs_evals(site: Site) -> None:
    site.point_codex_here()
    was_there = Path("/tmp/.agents").exists()
    commands = ["echo green > cup.txt", "ls", "cat .agents/skills/tea/SKILL.md"]
    record_and_replay(site, "codex", "--sandbox=workspace-write", [("exec_command", {"cmd": line}) for line in commands])
    assert Path("/tmp/.agents").exists() == was_there, "Codex was stopped during a command"


def start_loopback() -> None:
    set_flags, up_and_running = 0x8914, 0x41
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_flags, struct.pack("16sH22x", b"lo", up_and_running))


def main() -> None:
    start_loopback()
    checks: list[Callable[[Site], None]] = [
        npm_skills_installs_a_well_known_pack_byte_for_byte,
        npm_skills_lists_what_we_installed,
        python_reads_the_uploads_with_their_modes,
        claude_code_validates_and_loads_a_plugin,
        claude_code_sees_every_skill_over_mcp,
        claude_code_rewrites_what_check_says_it_does,
        codex_ignores_what_check_says_it_does,
        claude_code_runs_evals,
        codex_runs_evals,
    ]
    if SCHEMAS.is_dir():
        checks.append(the_manifests_fit_their_published_schemas)
    else:
        subprocess.run([".ci/skip", f"the manifests' schemas, as {sys.argv[2]} is absent"], check=True)
    for check in checks:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
            site = Site(Path(root))
            check(site)
            site.server.shutdown()
        print("clients:", check.__name__.replace("_", " "), flush=True)


if __name__ == "__main__":
    main()
