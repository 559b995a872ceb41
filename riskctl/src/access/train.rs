//! `riskctl train`: the paper's neuro-fuzzy model.

use super::Rules;
use super::cases::{self, Set};
use crate::progress;
use crate::recordings::stored;
use crate::terminal::{self, print_json, say};
use anyhow::{Context, ensure};
use clap::ValueEnum;
use detectors::network::Trainer;
use fastrand::Rng;
use ndarray::Axis;
use policy::fuzzy::{Model, Survey};
use riskd::Paths;
use serde::Serialize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// Training ends after this many epochs that do not improve the validation error.
const PATIENCE: usize = 20;

#[derive(clap::Args)]
pub struct Options {
    /// How to train; with several, the best on the validation rows is written
    #[arg(long, value_delimiter = ',', default_value = "lm")]
    trainer: Vec<Method>,
    /// The size of the hidden layer
    #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u16).range(1..=1000))]
    neurons: u16,
    /// How many rows to draw from the fuzzy system
    #[arg(long, default_value_t = 160_000, value_parser = clap::value_parser!(u32).range(100..=2_000_000))]
    rows: u32,
    /// Corrected cases, as CSV with context,sensitivity,severity,history,risk
    #[arg(long, value_name = "FILE")]
    cases: Option<PathBuf>,
    /// Stop after this many epochs,
    #[arg(long, default_value_t = 1000)]
    epochs: usize,
    /// or after this long for each trainer,
    #[arg(long, value_name = "TIME", default_value = "2m", value_parser = humantime::parse_duration)]
    limit: Duration,
    /// or once the validation RMSE, of 100, is this low
    #[arg(long, value_name = "RMSE", default_value_t = 0.0)]
    goal: f64,
    /// Where to write the model, which `access.model` can then name
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    rules: Rules,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
enum Method {
    /// Levenberg-Marquardt
    Lm,
    /// Fletcher-Reeves conjugate gradient
    Cgf,
    /// Scaled conjugate gradient
    Scg,
}

protocol::display_as_serialized!(Method);

#[derive(Serialize)]
struct Outcome {
    trainer: Method,
    epochs: usize,
    seconds: f64,
    training: Errors,
    validation: Errors,
    test: Errors,
    #[serde(skip)]
    model: Model,
}

/// On the paper's scale, where the risk runs to 100.
#[derive(Clone, Copy, Serialize)]
struct Errors {
    mse: f64,
    rmse: f64,
    r: f64,
}

pub fn run(options: &Options, paths: &Paths) -> anyhow::Result<()> {
    let (config, fuzzy) = options.rules.load(Some(paths))?;
    let corrections = options
        .cases
        .as_deref()
        .map(cases::read)
        .transpose()?
        .unwrap_or_default();
    stored::check_writable(&options.output)?;
    let rng = &mut Rng::with_seed(1);
    let risk = |factors| fuzzy.system.risk(factors, fuzzy.inference);
    let sets = cases::split(options.rows as usize, risk, &corrections, rng);
    ensure!(
        sets.iter().all(|set| set.risks.len() > 1),
        "the cases leave no rows to test on; give more --rows"
    );
    let start = Model::new(options.neurons.into(), rng);
    let outcomes = options
        .trainer
        .iter()
        .map(|method| options.train(*method, &start, &sets));
    let outcomes = outcomes
        .collect::<Option<Vec<_>>>()
        .context("training failed")?;
    let best = outcomes
        .iter()
        .min_by(|a, b| a.validation.mse.total_cmp(&b.validation.mse))
        .context("name a trainer")?;
    stored::write(&options.output, &best.model.to_bytes(), stored::PUBLIC)?;

    progress::show("Looking for falling steps");
    let survey = Survey::of(
        |factors| best.model.risk(factors),
        config.access.unwrap_or_default().bands,
    );
    progress::show("");
    let misses = corrections
        .iter()
        .map(|(factors, risk)| (best.model.risk(*factors) - risk).abs());
    let worst_case = misses.reduce(f64::max);
    if options.json {
        let (written, inference) = (best.trainer, fuzzy.inference);
        return print_json(&serde_json::json!({
            "inference": inference, "trainers": outcomes, "written": written, "monotone": survey, "worst_case_error": worst_case,
        }));
    }
    say!(
        "{} neurons learn the {} inference from {} rows, split 60/20/20. Errors are of 100.",
        options.neurons,
        fuzzy.inference,
        options.rows
    )?;
    terminal::columns(&table(&outcomes))
        .iter()
        .try_for_each(|line| say!("{line}"))?;
    say!(
        "Wrote the {} model to {}.",
        best.trainer,
        options.output.display()
    )?;
    if let Some(error) = worst_case {
        say!(
            "It is within {error:.3} of each of the {} corrected cases.",
            corrections.len()
        )?;
    }
    describe(&survey)
}

impl Options {
    fn train(
        &self,
        method: Method,
        start: &Model,
        [training, validation, test]: &[Set; 3],
    ) -> Option<Outcome> {
        let trainer = match method {
            Method::Lm => Trainer::LevenbergMarquardt,
            Method::Cgf => Trainer::FletcherReeves,
            Method::Scg => Trainer::ScaledConjugateGradient,
        };
        let (started, mut epochs) = (Instant::now(), 0);
        let mut best = (Errors::of(start, validation)?, start.clone(), 0);
        progress::show(&format!("{method}: epoch 1"));
        for network in trainer
            .epochs(
                start.0.clone(),
                training.inputs.view(),
                training.risks.view(),
            )
            .take(self.epochs)
        {
            let model = Model(network);
            let errors = Errors::of(&model, validation)?;
            epochs += 1;
            progress::show(&format!(
                "{method}: epoch {epochs}, validation RMSE {:.3}",
                errors.rmse
            ));
            if errors.mse < best.0.mse {
                best = (errors, model, epochs);
            }
            // It must end within the limit, so it stops when another epoch would not fit.
            let next_ends = started.elapsed().mul_f64(1.0 + 2.0 / epochs as f64);
            if errors.rmse <= self.goal || epochs - best.2 >= PATIENCE || next_ends > self.limit {
                break;
            }
        }
        let (validation, model, _) = best;
        Some(Outcome {
            trainer: method,
            epochs,
            seconds: started.elapsed().as_secs_f64(),
            training: Errors::of(&model, training)?,
            validation,
            test: Errors::of(&model, test)?,
            model,
        })
    }
}

impl Errors {
    fn of(model: &Model, set: &Set) -> Option<Self> {
        let chunks = set
            .inputs
            .axis_chunks_iter(Axis(0), 256)
            .map(|rows| model.0.outputs(rows));
        let found: ndarray::Array1<f64> = chunks
            .collect::<Option<Vec<_>>>()?
            .into_iter()
            .flatten()
            .collect();
        let (found, wanted) = (found.clamp(0.0, 1.0) * 100.0, &set.risks.column(0) * 100.0);
        let mse = (&found - &wanted).pow2().mean()?;
        let covariance = ((&found - found.mean()?) * (&wanted - wanted.mean()?)).mean()?;
        Some(Self {
            mse,
            rmse: mse.sqrt(),
            r: covariance / (found.std(0.0) * wanted.std(0.0)),
        })
    }
}

fn table(outcomes: &[Outcome]) -> Vec<Vec<String>> {
    let headings = [
        "Trainer",
        "Epochs",
        "Time",
        "MSE: training",
        "validation",
        "test",
        "RMSE: training",
        "validation",
        "test",
        "R",
    ];
    let row = |outcome: &Outcome| {
        let errors = [outcome.training, outcome.validation, outcome.test];
        let figures = [errors.map(|each| each.mse), errors.map(|each| each.rmse)].concat();
        let mut cells = vec![
            outcome.trainer.to_string(),
            outcome.epochs.to_string(),
            format!("{:.0} s", outcome.seconds),
        ];
        cells.extend(figures.iter().map(|figure| format!("{figure:.3}")));
        cells.push(format!("{:.4}", outcome.test.r));
        cells
    };
    [headings.map(String::from).into()]
        .into_iter()
        .chain(outcomes.iter().map(row))
        .collect()
}

fn describe(survey: &Survey) -> anyhow::Result<()> {
    let Survey {
        steps,
        falling,
        falling_a_band,
        worst,
    } = survey;
    let Some(fall) = worst else {
        return say!("It is monotone on all {steps} steps of a grid of 21 values of each factor.");
    };
    say!(
        "It is not monotone: of a grid's {steps} steps the risk falls on {falling}, and into a lower band on {falling_a_band}."
    )?;
    let [context, sensitivity, severity, history] = fall.from.values();
    say!(
        "It falls most, by {:.4}, as the {} rises by 0.05 from context {context}, sensitivity {sensitivity}, severity {severity}, history {history}.",
        fall.by,
        fall.along
    )
}
