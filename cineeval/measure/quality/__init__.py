"""How sound the picture is, without a brief or a judge."""
