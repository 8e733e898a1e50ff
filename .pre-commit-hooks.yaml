- id: include-skill
  name: include-skill
  description: Checks every Agent Skill in the repository, with the `include-skill` command that is on PATH.
  entry: include-skill check
  args: [.]
  language: system
  # A skill also breaks when a file that it names is deleted, and pre-commit passes no deleted file.
  pass_filenames: false
  always_run: true
