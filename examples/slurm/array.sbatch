#!/bin/bash
# Runs one shard of a sweep or a search in each task of a job array that counts from 0:
#
#     sbatch --array=0-3 --cpus-per-task=16 array.sbatch shards sweep galaxy --vary rules.friction=0.7,0.8,0.9
#
# The first argument is a directory for the shards, and the rest go to rotifer. A task that is requeued
# or submitted again resumes. To submit only some again, give the whole number as SHARDS:
#
#     SHARDS=4 sbatch --array=2 array.sbatch shards sweep ...

#SBATCH --job-name=rotifer
#SBATCH --output=rotifer-%A_%a.log
#SBATCH --requeue

set -euo pipefail
shard_directory=$1
shift
# Slurm sets SLURM_CPUS_PER_TASK only with --cpus-per-task. Otherwise the task uses its whole allocation.
exec "${ROTIFER:-rotifer}" "$@" \
    --threads "${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}" \
    --shard "$SLURM_ARRAY_TASK_ID/${SHARDS:-$SLURM_ARRAY_TASK_COUNT}" \
    --out "$shard_directory/$SLURM_ARRAY_TASK_ID"
