//! `betaturn mfp`

use std::{collections::HashSet, io::Write, path::PathBuf};

use anyhow::{Context, Result, bail, ensure};
use betaturn_fpreg::{Degree, Mfp, MfpFit, Variable};
use ndarray::{Array2, ShapeBuilder};

use crate::{
    destination::Destination, options::probability, progress::note, regression_tables::polynomial_tables, table::Table,
};

/// Fit a logistic regression with fractional polynomials to any table
#[derive(clap::Args)]
#[command(after_help = "Examples:
  betaturn mfp births.csv --response low --fp age,weight --linear smoker
  betaturn mfp births.csv --response low --fp age,weight --select 0.05 --json
  betaturn mfp trial.csv --response status --event dead --fp age,dose --screen 0.25 --interactions 0.05")]
pub struct Args {
    /// A table with a header: CSV, or separated by tabs, semicolons or spaces
    data: PathBuf,
    /// The column of outcomes: 1 and 0, yes and no, or true and false
    #[arg(long, value_name = "COLUMN")]
    response: String,
    /// The outcome to model, if the response has two other values
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    event: Option<String>,
    /// The columns that may take a curve
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',', required_unless_present = "linear")]
    fp: Vec<String>,
    /// The columns that enter as they are
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    linear: Vec<String>,
    /// The richest curve: 4 for two powers, 2 for one, 1 for a line
    #[arg(long, default_value = "4", value_parser = |df: &str| anyhow::Ok(Degree::from_df(df.parse()?)?))]
    df: Degree,
    /// Drop a variable whose p-value is above this; 1 keeps all
    #[arg(long, value_name = "P", default_value_t = Mfp::default().select, value_parser = probability)]
    select: f64,
    /// Take the simpler curve if the p-value of the richer one is above this
    #[arg(long, value_name = "P", default_value_t = Mfp::default().alpha, value_parser = probability)]
    alpha: f64,
    /// First set aside the variables whose p-value on their own is above this
    #[arg(long, value_name = "P", value_parser = probability)]
    screen: Option<f64>,
    /// Then add the products of two variables whose p-value is at most this
    #[arg(long, value_name = "P", value_parser = probability)]
    interactions: Option<f64>,
    /// Leave out the rows that lack a value, in place of stopping
    #[arg(long)]
    drop_missing: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let (model, labels) = fit(&args).with_context(|| args.data.display().to_string())?;
    let mut output = Destination::open(None, [&args.data])?;
    if args.json {
        writeln!(output, "{}", serde_json::to_string_pretty(&model.summary())?)?;
    } else {
        let events = labels.iter().filter(|&&label| label).count();
        writeln!(output, "{} rows, {events} with the outcome", labels.len())?;
        for (title, table) in polynomial_tables(&model) {
            write!(output, "\n{title}\n{table}")?;
        }
        let (fit, linear) = (&model.fit, model.linear_deviance);
        writeln!(
            output,
            "\nDeviance {:.3} (all linear {linear:.3}, intercept alone {:.3})",
            fit.deviance, fit.null_deviance
        )?;
    }
    output.finish()?;
    model.warnings().iter().for_each(|warning| note(format_args!("warning: {warning}")));
    Ok(())
}

fn fit(args: &Args) -> Result<(MfpFit, Vec<bool>)> {
    let wanted = [&args.response].into_iter().chain(&args.fp).chain(&args.linear).map(|name| name.trim());
    let mut table = Table::parse(&betaturn_files::read_text(&args.data)?, &Vec::from_iter(wanted), &[])?;
    let mut seen = HashSet::new();
    if let Some(name) = table.names.iter().find(|&name| !seen.insert(name)) {
        bail!("`{name}` is named twice; give each column to only one of --response, --fp and --linear");
    }
    if args.drop_missing {
        note(format_args!("Left out {} rows that lack a value.", table.drop_missing()));
    }
    table.check_complete()?;
    let labels = table.outcomes(0, args.event.as_deref())?;
    ensure!(labels.contains(&true) && labels.contains(&false), "`{}` must hold both outcomes", table.names[0]);

    let degree = |column: usize| if column <= args.fp.len() { args.df } else { Degree::Linear };
    let variables =
        Vec::from_iter((1..table.names.len()).map(|column| Variable::new(&table.names[column], degree(column))));
    let columns = (1..table.names.len()).map(|column| table.numbers(column)).collect::<Result<Vec<_>>>()?;
    let x = Array2::from_shape_vec((labels.len(), variables.len()).f(), columns.concat())?;
    let mfp = Mfp { select: args.select, alpha: args.alpha, screen: args.screen, interactions: args.interactions };
    Ok((mfp.fit(&variables, x.view(), &labels)?, labels))
}
