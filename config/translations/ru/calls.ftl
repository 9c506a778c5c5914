### Model-translated from the English.

nothing_to_add = Мне нечего добавить.
shortened_for_call = *(Здесь помещается только начало моего ответа.)*
call_takes_no_file = Здесь я могу отвечать только текстом, поэтому файл { $name } не приложен.
