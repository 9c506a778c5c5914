### Model-translated from the English.

nothing_to_add = Ich habe nichts hinzuzufügen.
shortened_for_call = *(Hier passt nur der Anfang meiner Antwort hin.)*
call_takes_no_file = Hier kann ich nur mit Text antworten, daher ist { $name } nicht angehängt.
