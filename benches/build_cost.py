#!/usr/bin/env python3
"""Builds one program over the same skills in five ways, and compares what each costs.

The program, in programs/, has clap and serde derives, and lists and renders its skills. Needs Linux or macOS.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

ROOT: Path = Path(__file__).resolve().parent.parent
SOURCES: Path = ROOT / "benches" / "programs"
HEAD: str = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=ROOT, text=True).strip()
OURS: str = f"include-skill = {{ path = {json.dumps(str(ROOT))}"
COMMON: str = 'clap = { version = "4.5", features = ["derive"] }\nserde = { version = "1", features = ["derive"] }\n'
PROGRAMS: dict[str, str] = {
    "floor": "",
    "include-skill": OURS + " }",
    # The last commit. Cargo builds this as it builds the peers, and a path dependency incrementally and with lints.
    "include-skill.git": f"include-skill = {{ git = {json.dumps(ROOT.as_uri())}, rev = {json.dumps(HEAD)} }}",
    "include_dir": 'include_dir = "0.7"\nserde_yaml = "0.9"',
    # Without this feature, a dev build embeds nothing.
    "rust-embed": 'rust-embed = { version = "8", features = ["debug-embed"] }\nserde_yaml = "0.9"',
}

# Writes out the skills that compile, one of each name, so that all the programs embed the same files.
STAGE: str = """
fn main() {
    let arguments: Vec<std::path::PathBuf> = std::env::args_os().map(Into::into).collect();
    let reports = arguments[2..].iter().flat_map(|folder| include_skill::Loader::new().check_all(folder));
    for skill in reports.flat_map(|report| report.load()) {
        let folder = arguments[1].join(skill.name());
        if !folder.exists() { skill.write_to(folder).unwrap(); }
    }
}"""

# The samples of each measure, by program.
Samples = dict[str, dict[str, list[float]]]


def create(folder: Path, dependencies: str, files: dict[str, str]) -> None:
    (folder / "src").mkdir(parents=True)
    manifest: str = f'[package]\nname = "program"\nedition = "2024"\n\n[workspace]\n\n[dependencies]\n{dependencies}\n'
    (folder / "Cargo.toml").write_text(manifest)
    for name, text in files.items():
        (folder / "src" / name).write_text(text)
    subprocess.run(["cargo", "fetch", "-q"], cwd=folder, check=True)


def build(folder: Path, profile: str) -> tuple[float, float]:
    """CPU seconds of Cargo and all that it starts, and the peak MiB of the largest such process."""
    command: list[str] = ["cargo", "build", "-q", "--profile", profile, "--offline", "--target-dir", "target"]
    environment: dict[str, str] = {
        name: value for name, value in os.environ.items() if not name.startswith(("CARGO_PROFILE", "CARGO_INCREMENTAL"))
    }
    with (folder / "log").open("w") as log:
        cargo: subprocess.Popen[bytes] = subprocess.Popen(command, cwd=folder, env=environment, stderr=log)
    _, status, usage = os.wait4(cargo.pid, 0)
    if status:
        sys.exit((folder / "log").read_text())
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def lay_out(work: Path, names: list[str], files: list[Path]) -> None:
    def literal(path: Path) -> str:
        return json.dumps(str(path), ensure_ascii=False)

    table: str = "".join(
        f"({literal(path.relative_to(work / 'skills'))}, include_bytes!({literal(path)})),\n" for path in files
    )
    shared: dict[str, str] = {
        "main.rs": (SOURCES / "program.rs").read_text(),
        "frontmatter.rs": (SOURCES / "frontmatter.rs").read_text(),
    }
    create(work / "base", COMMON, {"main.rs": "fn main() {}"})
    for name in names:
        own: dict[str, str] = {"skills.rs": (SOURCES / name).with_suffix(".rs").read_text(), "table.in": f"[{table}]"}
        create(work / name, COMMON + PROGRAMS[name], shared | own)


def measure(work: Path, names: list[str], files: list[Path], profile: str, cold: int, rebuilds: int) -> Samples:
    samples: Samples = defaultdict(lambda: defaultdict(list))
    build(work / "base", profile)
    # The programs take turns, so that a slow spell of the machine falls on all of them.
    for _ in range(cold):
        for name in names:
            shutil.rmtree(work / name / "target", ignore_errors=True)
            shutil.copytree(work / "base" / "target", work / name / "target")
            # The program itself is not among what is already built.
            os.utime(work / name / "src" / "main.rs")
            samples["cold"][name].append(build(work / name, profile)[0])
    edited: Path = next(path for path in files if path.name == "SKILL.md")
    for _ in range(rebuilds):
        edited.write_bytes(edited.read_bytes() + b"\nEdited.\n")
        total: int = sum(sum(path.read_bytes()) for path in files)
        for name in names:
            seconds, memory = build(work / name, profile)
            binary: Path = work / name / "target" / profile.replace("dev", "debug") / "program"
            if int(subprocess.check_output([binary, "sum"])) != total:
                sys.exit(f"{name} does not hold the edited files")
            if b"Edited." not in subprocess.check_output([binary, "render", edited.parent.name, "--text", "a b c d"]):
                sys.exit(f"{name} does not render the edited skill")
            samples["rebuild"][name].append(seconds)
            samples["memory"][name].append(memory)
            samples["size"][name].append(binary.stat().st_size / 10**6)
    return samples


def report(profile: str, samples: Samples) -> None:
    median: dict[str, dict[str, float]] = {
        measure: {name: statistics.median(values) for name, values in programs.items()}
        for measure, programs in samples.items()
    }
    added: dict[str, float] = {name: seconds - median["cold"]["floor"] for name, seconds in median["cold"].items()}
    rows: dict[str, dict[str, float]] = {
        "rebuild, CPU-s": median["rebuild"],
        "added to a cold build, CPU-s": added,
        "rebuild, peak MiB": median["memory"],
        "binary, MB": median["size"],
    }
    for title, row in rows.items():
        print(
            f"| {profile.title()}: {title} | " + " | ".join(f"{value:.2f}" for value in row.values()) + " |", flush=True
        )


def main() -> None:
    parser: argparse.ArgumentParser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folders",
        nargs="*",
        type=Path,
        default=[ROOT / "skills"],
        help="folders of skills; those with errors are passed over",
    )
    parser.add_argument("--profile", choices=["release", "dev"], action="append", help="default: both")
    parser.add_argument(
        "--program", choices=[*PROGRAMS][1:], action="append", help="what to build beside the floor; default: all"
    )
    parser.add_argument("--cold", type=int, default=3, help="cold builds to take the median of")
    parser.add_argument("--rebuilds", type=int, default=7, help="rebuilds to take the median of")
    args: argparse.Namespace = parser.parse_args()
    if min(args.cold, args.rebuilds) < 1:
        parser.error("counts must be at least 1")
    names: list[str] = ["floor", *(args.program or [*PROGRAMS][1:])]
    with tempfile.TemporaryDirectory() as scratch:
        work: Path = Path(scratch)
        create(work / "stage", OURS + ', features = ["load"] }', {"main.rs": STAGE})
        folders: list[Path] = [folder.resolve() for folder in args.folders]
        subprocess.run(["cargo", "run", "-q", "--", work / "skills", *folders], cwd=work / "stage", check=True)
        files: list[Path] = sorted(path for path in (work / "skills").rglob("*") if path.is_file())
        if not files:
            parser.error("no skill under those folders compiles")
        megabytes: float = sum(path.stat().st_size for path in files) / 10**6
        print(f"{len(list((work / 'skills').iterdir()))} skills, {len(files)} files, {megabytes:.1f} MB\n")
        print("| | " + " | ".join(names) + " |\n|---|" + "--:|" * len(names))
        lay_out(work, names, files)
        for profile in args.profile or ["release", "dev"]:
            report(profile, measure(work, names, files, profile, args.cold, args.rebuilds))


if __name__ == "__main__":
    main()
