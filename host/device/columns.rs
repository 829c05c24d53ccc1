//! Text in aligned columns.

/// Lines of `rows` in columns as wide as their content. The first `labels` columns align left, the others right.
pub fn table(rows: &[Vec<String>], labels: usize) -> String {
    let width = |column: usize| rows.iter().filter_map(|row| Some(row.get(column)?.chars().count())).max().unwrap_or(0);
    let cell = |(column, text): (usize, &String)| match width(column) {
        width if column < labels => format!("{text:<width$}"),
        width => format!("{text:>width$}"),
    };
    let line =
        |row: &Vec<String>| row.iter().enumerate().map(cell).collect::<Vec<_>>().join("  ").trim_end().to_owned();
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
