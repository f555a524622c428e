use std::io::Write;
use std::path::PathBuf;

use rotifer_lab::search::{Axis, Progress, Range, Search, Settings};
use rotifer_lab::{Formula, Shard};
use rotifer_scene::{Edit, Registry};

use crate::{Failure, printable, progress, source, tell};

const EXAMPLES: &str = "\
Examples:
  rotifer discover galaxy --budget 500 --seed 1 --out finds
  rotifer discover finds/find-0123.toml --like --budget 100 --out more
  rotifer discover cells --score 'enclosure * recovery' --allow stasis --out healers
  rotifer discover orbium --spread 0 --budget 20 --out orbia

The same command resumes a search that was stopped, and a larger --budget continues one.";

/// Search the rules round a scene for varied, living worlds, and write a gallery of them
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    #[command(flatten)]
    source: source::Arguments,
    /// The folder for the finds, finds.csv and gallery.html
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// How many candidates to try, in all shards together [default: 500]
    #[arg(long, value_name = "N")]
    budget: Option<u64>,
    /// What the choice of candidates follows from [default: 1]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// How long each candidate runs [default: 15 s of particles, 100 of Lenia, 30 of the field]
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// What makes a find better: a metric, or arithmetic over several
    #[arg(long, value_name = "FORMULA", allow_hyphen_values = true)]
    score: Option<Formula>,
    /// Lay out the archive by this, in place of the usual axes; up to four
    #[arg(long, value_name = "FORMULA=LOW..HIGH:BINS", allow_hyphen_values = true)]
    axis: Vec<Axis>,
    /// Vary this key, or every number in it, in place of the usual keys
    #[arg(long, value_name = "KEY=LOW..HIGH")]
    range: Vec<Range>,
    /// The share of each range to use, round the scene's value; 0 keeps the rules [default: 1]
    #[arg(long, value_name = "SHARE")]
    spread: Option<f64>,
    /// Find more like the scene: a spread of 0.2, and in Lenia its own creature as a start
    #[arg(long)]
    like: bool,
    /// Keep worlds that this rule would reject, such as stasis
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    allow: Vec<String>,
    /// Sample the ranges uniformly, to see what chance alone finds
    #[arg(long)]
    random: bool,
    /// How many candidates run at once; it changes what is found [default: 24]
    #[arg(long, value_name = "N")]
    batch: Option<u64>,
    /// Search island I of N, counting from 0; `merge` joins them
    #[arg(long, value_name = "I/N", default_value = "0/1")]
    shard: Shard,
}

impl Arguments {
    pub(crate) fn execute(self, registry: &Registry, out: &mut impl Write) -> Result<(), Failure> {
        let source = self.source.open(registry)?;
        let scene = source.scene();
        let usual = if self.like { Settings::more_like(scene) } else { Settings::for_scene(scene) };
        let allow = self.allow.iter().map(|name| name.trim().to_lowercase());
        let settings = Settings {
            seed: self.seed.unwrap_or(usual.seed),
            budget: self.budget.unwrap_or(usual.budget),
            shard: self.shard,
            batch: self.batch.unwrap_or(usual.batch),
            steps: self.steps.unwrap_or(usual.steps),
            score: self.score.unwrap_or(usual.score),
            axes: if self.axis.is_empty() { usual.axes } else { self.axis },
            ranges: self.range,
            spread: self.spread.unwrap_or(usual.spread),
            inherit: usual.inherit,
            random: self.random,
            allow: allow.chain(usual.allow).collect(),
        };
        let stored = Search::new(scene, settings)?.stored_in(&self.out)?;
        let brush_edit_count =
            scene.edits.iter().filter(|scheduled| !matches!(scheduled.edit, Edit::Set(_))).count();
        if brush_edit_count > 0 {
            tell(format_args!(
                "note: a search applies only `set` edits; the scene's other edits ({brush_edit_count}) are ignored"
            ));
        }
        let Progress { tried, budget, .. } = stored.search().progress();
        if tried > 0 {
            tell(format_args!("note: going on from {tried} of {budget} candidates"));
        }
        let (cancel, bar) = (progress::interruption(), progress::bar(budget, tried, "candidates"));
        bar.tick();
        let summary = stored.run(cancel, |Progress { tried, finds, checked, .. }| {
            if tried < budget {
                bar.set_message(format!("candidates, {finds} finds"));
                bar.set_position(tried);
            } else {
                let next = if checked < finds { "" } else { "; drawing them" };
                bar.set_message(format!("finds confirmed{next}"));
                bar.set_length(finds as u64);
                bar.set_position(checked as u64);
            }
        });
        bar.finish_and_clear();
        let interrupted = || Failure::other("interrupted; the same command goes on from here");
        let summary = summary?.ok_or_else(interrupted)?;
        writeln!(out, "{}", printable(&summary.to_string(), &['\n']))?;
        if summary.search.progress().finds == 0 {
            let rule = summary.search.strictest_rule();
            let allow = rule.map(|rule| format!(" or --allow {rule}")).unwrap_or_default();
            tell(format_args!(
                "note: nothing was found; raise --budget, or in another folder try --like{allow}"
            ));
        }
        Ok(())
    }
}
