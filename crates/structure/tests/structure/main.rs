//! Assignment against references, files as programs write them, and damaged files.

mod damage;
mod dialects;
mod references;

const HAIRPIN: &str = include_str!("../hairpin.pdb");

fn atoms() -> impl Iterator<Item = &'static str> {
    HAIRPIN.lines().filter(|line| line.starts_with("ATOM"))
}

/// The hairpin in mmCIF, with quotes, a text field, a comment and rows that wrap.
fn hairpin_cif(chain: &str) -> String {
    let tags = "group_PDB label_atom_id label_comp_id auth_asym_id auth_seq_id Cartn_x Cartn_y Cartn_z B_iso_or_equiv";
    let tags: String = tags.split(' ').map(|tag| format!("_atom_site.{tag}\n")).collect();
    let row = |line: &str| {
        let (name, residue, number) = (line[12..16].trim(), &line[17..20], &line[22..26]);
        format!("ATOM \"{name}\" {residue} {chain} {number} # wraps\n{} 20.0\n", &line[30..54])
    };
    let rows: String = atoms().map(row).collect();
    format!("data_x\n_struct.title\n;loop_ _atom_site.id\n;\n_struct.note 'it's a turn'\nloop_\n{tags}{rows}")
}
