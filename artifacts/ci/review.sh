#!/usr/bin/env bash
# The step of the GitHub Action: marks findings at their lines, and keeps one comment with what a pull request does.
set -euo pipefail

read -rd '' -a args <<<"$PRISM_ARGS" || true
args=(--repo "$PRISM_REPO" ${args[@]+"${args[@]}"})
number=$(jq -r '.pull_request.number // empty' "$GITHUB_EVENT_PATH")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

git() { command git -C "$PRISM_REPO" "$@"; }

# base prints the revision to compare with, if there is one.
base() {
  local parents head target
  if [[ -n $PRISM_BASE_REF || -z $number ]]; then
    echo "$PRISM_BASE_REF"
    return
  fi
  read -rd '' -a parents < <(git cat-file commit HEAD | sed -n '/^$/q; s/^parent //p') || true
  head=$(jq -r .pull_request.head.sha "$GITHUB_EVENT_PATH")
  target=$(jq -r .pull_request.base.sha "$GITHUB_EVENT_PATH")
  if [[ ${parents[1]:-} == "$head" ]]; then
    # GitHub's merge may be into a later commit than the event names.
    echo "${parents[0]}"
  elif [[ $(git rev-parse HEAD) != "$head" ]]; then
    echo "::error::$PRISM_REPO has neither the head of the pull request nor its merge. Check one out, or set base-ref." >&2
    return 2
  elif ! git merge-base HEAD "$target" 2>/dev/null; then
    # The tip of the base would show what others have merged since as undone.
    git fetch --quiet --no-tags --depth=2147483647 origin "$target" "$head" && git merge-base HEAD "$target"
  fi
}

# api takes a method and a path, and then arguments for curl. The token stays out of the list of processes.
api() {
  curl --fail --silent --show-error --request "$1" "$GITHUB_API_URL/$2" "${@:3}" \
    --header @<(echo "Authorization: Bearer $PRISM_TOKEN") --header 'Content-Type: application/json'
}

# comment writes the report into the comment that starts with the marker, or into a new one.
comment() {
  local marker=$1 issues=repos/$GITHUB_REPOSITORY/issues page=0 id="" listed me
  # Only a person's token has a user. Another person's comment is never taken, whatever it starts with.
  me=$(api GET user 2>/dev/null | jq -r .login) || me=""
  while [[ -z $id ]]; do
    page=$((page + 1))
    listed=$(api GET "$issues/$number/comments?per_page=100&page=$page") || return
    id=$(jq -r --arg marker "$marker" --arg me "$me" \
      'map(select((.body | startswith($marker)) and (.user.type != "User" or .user.login == $me)))[0].id // empty' <<<"$listed")
    (($(jq length <<<"$listed") == 100)) || break
  done
  jq -Rs --arg marker "$marker" '{body: ($marker + "\n" + .)}' "$scratch/report" >"$scratch/body"
  if [[ -n $id ]]; then
    api PATCH "$issues/comments/$id" --data-binary "@$scratch/body" >/dev/null
  else
    api POST "$issues/$number/comments" --data-binary "@$scratch/body" >/dev/null
  fi
}

checked=0 compared=0
kubectl-prism check "${args[@]}" --fail-on "$PRISM_FAIL_ON" -o github | tee "$scratch/check" || checked=$?

revision=$(base) || compared=2
if [[ -n $revision ]]; then
  if ! git rev-parse --quiet --verify --end-of-options "$revision^{commit}" >/dev/null; then
    # If this fails, diff says that the revision is missing.
    git fetch --quiet --no-tags --depth=1 --end-of-options origin "${revision#origin/}" && revision=FETCH_HEAD
  fi
  kubectl-prism diff "${args[@]}" --base-ref "$revision" --fail-on "${PRISM_FAIL_ON_RISKS:-never}" -o markdown \
    >"$scratch/diff" || compared=$?
fi
status=$((checked > compared ? checked : compared))
{
  printf '## Karmada: this step %s\n\n' "$( ((status)) && echo fails || echo passes)"
  if ((checked > 1)); then
    printf '**The check could not be run.** The log of the job says why.\n\n'
  else
    printf '**The check %s:** %s\n\n' "$( ((checked)) && echo fails || echo passes)" "$(tail -n 1 "$scratch/check")"
  fi
  if ((compared > 1)); then
    printf '**The change could not be compared.** The log of the job says why.\n'
  elif [[ -n $revision ]]; then
    cat "$scratch/diff"
  fi
} >"$scratch/report"
cat "$scratch/report" >>"$GITHUB_STEP_SUMMARY"

if [[ -n $number && $PRISM_COMMENT == true ]]; then
  # Steps with other flags each have their own comment.
  comment "<!-- kubectl-prism $(command git hash-object --stdin <<<"${args[*]}") -->" ||
    echo "::warning::The comment could not be written, as from a fork or without pull-requests: write. See the job's summary."
fi
((compared != 1)) || echo "::error::The change runs a risk, or Prism could not tell what it does. See the job's summary."
exit "$status"
