"""The Python package against the command, whose time also holds its start and its output."""

from functools import partial

import betaturn as package

from .bench import betaturn, chains, fastest, heading, row, write_fasta


def probabilities(predictor: package.Predictor, sequences: list[str]) -> list[object]:
    return [prediction.probability for prediction in predictor.predict_many(sequences)]


def main() -> None:
    heading("Python")
    sequences = [chain["sequence"] for chain in chains("train7907")]
    for model, proteins in [("fast", sequences), ("esm", sequences[:15])]:
        write_fasta("python.fasta", proteins)
        predictor = package.Predictor(model)
        command = betaturn(f"predict python.fasta --model {model} --format gff3").seconds
        seconds, _ = fastest(partial(probabilities, predictor, proteins))
        row(f"predict_many, {model}, {len(proteins):,} chains", seconds, ("the command", command))

    predictor = package.Predictor("fast")
    write_fasta("python.fasta", sequences)
    command = betaturn("predict python.fasta --model fast --format gff3 --threads 1").seconds
    seconds, _ = fastest(lambda: [predictor.predict(sequence).probability for sequence in sequences])
    row(f"predict, fast, {len(sequences):,} calls", seconds, ("the command on one thread", command))


main()
