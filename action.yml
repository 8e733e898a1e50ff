name: include-skill
description: Checks Agent Skills, and shows each fault on its line of the pull request.
branding:
  icon: check-circle
  color: orange

inputs:
  paths:
    description: The skills, or the folders that hold them, one on each line.
    default: .
  args:
    description: More options for `include-skill check`, separated by blanks, such as `-D strict`.
    default: ""
  version:
    description: The version of the wheel, which holds the built command.
    default: 0.1.0

runs:
  using: composite
  steps:
    - shell: bash
      # The inputs pass through variables, so that none is read as shell code.
      env:
        PATHS: ${{ inputs.paths }}
        ARGS: ${{ inputs.args }}
        VERSION: ${{ inputs.version }}
      run: |
        set -f
        read -r -a args <<<"${ARGS//$'\n'/ }"
        IFS=$'\r\n'
        # shellcheck disable=SC2086 # Each line is one path.
        pipx run --spec "include-skill==$VERSION" include-skill check --format github "${args[@]}" -- $PATHS
