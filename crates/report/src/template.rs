//! The embedded templates, which escape every value that they print.

use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use serde::Serialize;

use crate::Error;

macro_rules! templates {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../templates/", $name)))),*] };
}

pub(crate) fn render(name: &str, context: impl Serialize) -> Result<String, Error> {
    let mut environment = Environment::new();
    environment.set_auto_escape_callback(|_| AutoEscape::Html);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_trim_blocks(true);
    environment.set_lstrip_blocks(true);
    let templates = templates![
        "document.html",
        "heat_map.svg",
        "page.css",
        "page.html",
        "plot.svg",
        "prediction.css",
        "prediction.html",
        "prediction.js"
    ];
    for (name, source) in templates {
        environment.add_template(name, source)?;
    }
    let text = environment.get_template(name)?.render(context)?;
    // XML has no way to write control characters, even escaped.
    Ok(text.replace(|letter: char| letter.is_control() && letter != '\n', " ") + "\n")
}
