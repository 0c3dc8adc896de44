"""The card game: "Por favor, não corte minha cabeça!"."""
