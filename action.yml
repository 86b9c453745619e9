name: Karmada Prism
description: Check a repository's Karmada policies, and say on a pull request what it does to each cluster.
branding: {icon: git-pull-request, color: blue}

inputs:
  repo:
    description: The folder whose environments are checked.
    default: .
  base-ref:
    description: The revision to compare with. By default it is the base of the pull request; outside one, nothing is compared.
    default: ""
  fail-on:
    description: The least severity of a finding that fails the step (error, warning, info or never).
    default: error
  fail-on-risks:
    description: The risks that fail the step, with commas between them, or never.
    default: RemovedFromCluster,DeletesData,DependsOnOrder
  args:
    description: Further flags for both commands, such as --karmada-version=v1.18. Spaces separate them, and quotes are not read.
    default: ""
  checkout:
    description: Whether to check the repository out, if no earlier step has.
    default: "true"
  comment:
    description: Whether to keep a comment on the pull request.
    default: "true"
  token:
    description: The token that writes the comment.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - if: inputs.checkout == 'true' && hashFiles('.git/HEAD', '*/.git/HEAD') == ''
      uses: actions/checkout@v5
      with: {clean: false}
    - name: Install the plugin
      shell: bash
      run: '"$GITHUB_ACTION_PATH/artifacts/ci/install.sh"'
    - name: Check and compare
      shell: bash
      run: '"$GITHUB_ACTION_PATH/artifacts/ci/review.sh"'
      env:
        PRISM_REPO: ${{ inputs.repo }}
        PRISM_BASE_REF: ${{ inputs.base-ref }}
        PRISM_FAIL_ON: ${{ inputs.fail-on }}
        PRISM_FAIL_ON_RISKS: ${{ inputs.fail-on-risks }}
        PRISM_ARGS: ${{ inputs.args }}
        PRISM_COMMENT: ${{ inputs.comment }}
        PRISM_TOKEN: ${{ inputs.token }}
