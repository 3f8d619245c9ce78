//! A page of sections that hold text, tables and plots.

use minijinja::{Value, context};

use crate::{Error, Plot, Table, template::render};

/// A report.
#[derive(Clone, Debug)]
pub struct Document {
    /// The page's heading.
    pub title: String,
    /// The paragraphs under the heading.
    pub introduction: Vec<String>,
    /// The sections; an empty one is left out.
    pub sections: Vec<Section>,
}

/// A part of a [`Document`].
#[derive(Clone, Debug)]
pub struct Section {
    /// Its heading, which also appears in the contents.
    pub heading: &'static str,
    /// Its contents.
    pub blocks: Vec<Block>,
}

/// A part of a [`Section`].
#[derive(Clone, Debug)]
pub enum Block {
    /// A paragraph.
    Text(String),
    /// A caption and its table.
    Table(String, Table),
    /// A caption and a long table, which shows when the reader opens it.
    FoldedTable(String, Table),
    /// Plots side by side.
    Plots(Vec<Plot>),
}

impl Document {
    /// The self-contained page.
    pub fn to_html(&self) -> Result<String, Error> {
        let sections = self.sections.iter().filter(|section| !section.blocks.is_empty()).map(|section| {
            let blocks = section.blocks.iter().map(Block::context).collect::<Result<Vec<_>, _>>()?;
            Ok(context! { heading => section.heading, blocks })
        });
        let sections = sections.collect::<Result<Vec<_>, Error>>()?;
        render("document.html", context! { title => self.title, introduction => self.introduction, sections })
    }

    /// Every plot, in order.
    pub fn plots(&self) -> impl Iterator<Item = &Plot> {
        self.sections.iter().flat_map(|section| &section.blocks).flat_map(|block| match block {
            Block::Plots(plots) => plots.as_slice(),
            _ => &[],
        })
    }
}

impl Block {
    fn context(&self) -> Result<Value, Error> {
        Ok(match self {
            Self::Text(text) => context! { text },
            Self::Table(caption, table) | Self::FoldedTable(caption, table) => {
                context! { caption, table => table.context(), folded => matches!(self, Self::FoldedTable(..)) }
            }
            Self::Plots(plots) => {
                let plots = plots.iter().map(|plot| plot.to_svg().map(Value::from_safe_string));
                context! { plots => plots.collect::<Result<Vec<_>, _>>()? }
            }
        })
    }
}
