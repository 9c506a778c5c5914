### Model-translated from the English.

catch_up_usage = `/catchup` だけを送るか、`/catchup 2d` や `/catchup 12h` のようにさかのぼる期間を付けてください。
nothing_new = 新しいメッセージはありません。さらにさかのぼるには、`/catchup 2d` のように1週間までの期間を指定してください。
at_most_a_week = *（さかのぼれるのは最長1週間です。）*
messages_left_out = *（{ $all } 件中 { $count } 件のメッセージはこの要約に含まれていません。）*
rooms_left_out = *（ほかに { $count } 件のチャットに新着があります。`/catchup` だけを送ると、未確認のものへ進みます。）*
