### Model-translated from the English.

nothing_to_add = 我没有什么要补充的。
shortened_for_call = *（这里只放得下回答的开头。）*
call_takes_no_file = 我在这里只能用文字回答，所以没有附上 { $name }。
