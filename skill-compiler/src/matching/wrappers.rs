//! Programs that run their arguments as a command, as in `timeout 5 rm x`.

use super::split::check_program;

/// No real line has more wrappers around one command.
const DEEPEST: usize = 16;

struct Wrapper {
    name: &'static str,
    /// Its short options that take a value.
    short: &'static str,
    /// Its long ones.
    long: &'static str,
    /// How many words come between its options and the command.
    operands: usize,
    /// Whether it gives the command no more power, so that a rule which allows that allows this.
    is_plain: bool,
}

const fn wrapper(
    name: &'static str,
    short: &'static str,
    long: &'static str,
    operands: usize,
    is_plain: bool,
) -> Wrapper {
    Wrapper {
        name,
        short,
        long,
        operands,
        is_plain,
    }
}

/// The plain ones are those that Claude Code looks through.
#[rustfmt::skip]
const WRAPPERS: [Wrapper; 18] = [
    wrapper("timeout", "ks", "kill-after signal", 1, true),
    wrapper("time", "fo", "format output", 0, true),
    wrapper("nice", "n", "adjustment", 0, true),
    wrapper("nohup", "", "", 0, true),
    wrapper("stdbuf", "ioe", "input output error", 0, true),
    wrapper("command", "", "", 0, true),
    wrapper("builtin", "", "", 0, true),
    wrapper("noglob", "", "", 0, true),
    wrapper("xargs", "adEILnPs", "arg-file delimiter max-args max-procs max-chars process-slot-var", 0, true),
    wrapper("env", "auC", "argv0 unset chdir", 0, false),
    wrapper("exec", "a", "", 0, false),
    wrapper("sudo", "CDghpRrTtUu", "close-from chdir group host prompt chroot role type user", 0, false),
    wrapper("doas", "Cu", "", 0, false),
    wrapper("setsid", "", "", 0, false),
    wrapper("ionice", "cn", "class classdata", 0, false),
    wrapper("taskset", "", "", 1, false),
    wrapper("flock", "wE", "timeout wait conflict-exit-code", 1, false),
    wrapper("watch", "nq", "interval equexit", 0, false),
];

impl Wrapper {
    fn named(name: &str) -> Option<&'static Self> {
        WRAPPERS.iter().find(|wrapper| wrapper.name == name)
    }

    /// Its options, and the command that it runs.
    fn read<'a>(&self, arguments: &'a [String]) -> (&'a [String], &'a [String]) {
        let mut count = 0;
        while let Some(option) = arguments.get(count).and_then(|word| word.strip_prefix('-')) {
            count += 1;
            let takes_next = match option.strip_prefix('-') {
                Some("") => break,
                // A long option may be cut short.
                Some(long) => self.long.split(' ').any(|known| known.starts_with(long)),
                None => option
                    .find(|letter| self.short.contains(letter))
                    .is_some_and(|at| at + 1 == option.len()),
            };
            count += usize::from(takes_next);
        }
        let (options, rest) = arguments.split_at(count.min(arguments.len()));
        let skipped = match self.name {
            "env" | "sudo" => rest.iter().take_while(|word| word.contains('=')).count(),
            "command" if options.iter().any(|option| option.contains(['v', 'V'])) => rest.len(),
            _ => self.operands,
        };
        (options, rest.get(skipped..).unwrap_or_default())
    }
}

/// The command and each one that it wraps, or `None` if what it runs cannot be told.
pub fn layers(mut command: &[String]) -> Option<Vec<&[String]>> {
    let mut layers = vec![command];
    while let Some(wrapper) = command.first().and_then(|path| Wrapper::named(bare(path))) {
        let (options, inner) = wrapper.read(&command[1..]);
        let splits_text = |option: &String| option.starts_with("--s") || option.contains('S');
        let before = &command[1..command.len() - inner.len()];
        // A wildcard may stand for several words, which moves the command.
        let is_unclear = before.iter().any(|word| word.contains(['*', '?', '[']))
            || (wrapper.name == "env" && options.iter().any(splits_text));
        if is_unclear || layers.len() > DEEPEST {
            return None;
        }
        let Some(program) = inner.first() else { break };
        if check_program(program).is_err() || program.starts_with('-') || program.contains(' ') {
            return None;
        }
        command = inner;
        layers.push(command);
    }
    Some(layers)
}

/// Whether the command is a wrapper that adds nothing to what it runs. `xargs` adds arguments, so
/// it counts only for a rule that `takes_more`.
pub(super) fn is_plain(command: &[String], takes_more: bool) -> bool {
    let wrapper = command.first().and_then(|name| Wrapper::named(name));
    wrapper.is_some_and(|wrapper| {
        let (options, _) = wrapper.read(&command[1..]);
        match wrapper.name {
            "xargs" => takes_more && options.is_empty(),
            // The program of this name can write a file.
            "time" => options.iter().all(|option| option == "-p"),
            _ => wrapper.is_plain,
        }
    })
}

/// A program's name without its folder.
pub fn bare(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Whether a program of this name runs its arguments.
pub fn is_wrapper(name: &str) -> bool {
    Wrapper::named(bare(name)).is_some()
}
