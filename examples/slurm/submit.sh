#!/bin/bash
# Submits a sweep or a search as a job array, and a job that merges its shards once all have ended:
#
#     examples/slurm/submit.sh --cpus-per-task=16 --time=2:00:00 8 finds discover galaxy --budget 4000
#
# That leaves the shards in finds.shards/ and the result in finds/. Options before the number of
# shards go to sbatch, for both jobs. ROTIFER names the program.

set -euo pipefail

# Succeeds if the arguments begin with SHARDS DIRECTORY sweep|discover. The value of an option such as
# `-c 4` can look like SHARDS, if DIRECTORY is named like a command.
is_job_description() {
    local command='^(sweep|discover)$'
    [[ ${1:-} =~ ^[1-9][0-9]*$ && ${3:-} =~ $command && ! ${4:-} =~ $command ]]
}

sbatch=(sbatch)
until is_job_description "$@"; do
    if (($# == 0)); then
        echo "usage: $0 [SBATCH_OPTION...] SHARDS DIRECTORY sweep|discover ARGUMENT..." >&2
        exit 2
    fi
    sbatch+=("$1")
    shift
done
shard_count=$1 output_directory=${2%/}
shift 2
array=$("${sbatch[@]}" --parsable --array="0-$((shard_count - 1))" \
    "$(dirname "$0")/array.sbatch" "$output_directory.shards" "$@")

# After any ending, so that the log of the merge names the shards that failed.
"${sbatch[@]}" --dependency="afterany:${array%%;*}" /dev/stdin "$output_directory" <<'JOB'
#!/bin/bash
#SBATCH --job-name=rotifer-merge
#SBATCH --output=rotifer-merge-%j.log
exec "${ROTIFER:-rotifer}" merge "$1.shards"/* --out "$1" \
    --threads "${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}"
JOB
