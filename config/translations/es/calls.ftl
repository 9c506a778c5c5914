### Model-translated from the English.

nothing_to_add = No tengo nada que añadir.
shortened_for_call = *(Aquí solo cabe el principio de mi respuesta.)*
call_takes_no_file = Aquí solo puedo responder con texto, así que no adjunto { $name }.
