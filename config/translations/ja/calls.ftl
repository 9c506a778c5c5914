### Model-translated from the English.

nothing_to_add = 付け加えることはありません。
shortened_for_call = *（ここには回答の冒頭しか入りません。）*
call_takes_no_file = ここではテキストでしか答えられないため、{ $name } は添付していません。
