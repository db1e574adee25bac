"""Pure numerics: questions, codes, crowd models, error prediction, decoders and the adaptive policy."""
