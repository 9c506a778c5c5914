### Model-translated from the English.

nothing_to_add = Je n’ai rien à ajouter.
shortened_for_call = *(Seul le début de ma réponse tient ici.)*
call_takes_no_file = Ici, je ne peux répondre que par du texte, donc { $name } n’est pas joint.
