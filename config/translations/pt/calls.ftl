### Model-translated from the English.

nothing_to_add = Não tenho nada a acrescentar.
shortened_for_call = *(Aqui só cabe o início da minha resposta.)*
call_takes_no_file = Aqui só posso responder em texto, então { $name } não foi anexado.
