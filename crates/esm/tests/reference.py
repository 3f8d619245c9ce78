"""Print PyTorch's output for the smallest ESM-2, which reference.json holds."""

import json

import torch
from transformers import AutoTokenizer, EsmForMaskedLM

NAME = "facebook/esm2_t6_8M_UR50D"
SEQUENCE = "MTYKLILNGKTLKGETTTEAVDAATAEKVFKQYANDNGVDGEWTYDDATKTFTVTEXUBZO"
CHANNEL_STEP = 8
MASKED = 8
LETTERS = "ARNDCQEGHILKMFPSTWYV"


def rounded(values: torch.Tensor) -> list[float]:
    """Flatten to five decimals."""
    return [round(value, 5) for value in values.flatten().tolist()]


def main() -> None:
    """Run the model on the sequence, whole and with one residue masked."""
    torch.set_grad_enabled(False)
    tokenizer = AutoTokenizer.from_pretrained(NAME)
    model = EsmForMaskedLM.from_pretrained(NAME).eval()
    inputs = tokenizer(SEQUENCE, return_tensors="pt")
    states = model(**inputs, output_hidden_states=True).hidden_states
    inputs["input_ids"][0, MASKED + 1] = tokenizer.mask_token_id
    guesses = model(**inputs).logits[0, MASKED + 1].log_softmax(0)
    reference = {
        "sequence": SEQUENCE,
        "channel_step": CHANNEL_STEP,
        "layers_3_and_6": rounded(torch.cat([states[3], states[6]], 2)[0, 1:-1, ::CHANNEL_STEP]),
        "masked": MASKED,
        "letters": LETTERS,
        "log_probabilities": rounded(guesses[tokenizer.convert_tokens_to_ids(list(LETTERS))]),
    }
    print(json.dumps(reference, separators=(",", ":")))


if __name__ == "__main__":
    main()
