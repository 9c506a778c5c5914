### Model-translated from the English.

task_button = このタスクの間は許可
task_hint = `/approve { $code } task` にすると、このタスクの残りのコマンドも、サンドボックス内でネットワークなしで許可します。
task_hint_online = `/approve { $code } task` にすると、このタスクの残りのコマンドも、その出力にかかわらず、サンドボックス内でネットワーク付きで許可します。
allowed_for_task = このタスクの間は許可しました：{ $what } と、それに続くコマンド。
always_script = `/approve { $code } always` にすると、スキルのファイルが変わるまで、{ $script } を任意の単純な引数で許可します。
always_script_online = `/approve { $code } always` にすると、私が何を読んだ後でも、スキルのファイルが変わるまで、{ $script } を任意の単純な引数とネットワーク付きで許可します。
only_this_time = 今回だけです：{ $what }。ここではそれ以上は許可できないため、次回もまた確認します。
