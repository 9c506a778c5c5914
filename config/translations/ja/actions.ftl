### Model-translated from the English.

once_button = 今回だけ
always_button = 常に許可
ask_to_run = これをサンドボックスで実行しますか？
ask_to_run_for = これを { $room } のために、そのチャットのサンドボックスで実行しますか？
ask_to_run_unconfined = これを**サンドボックスなしで**実行しますか？キーも含め、私が扱えるものすべてを読み書きできます。
takes_input = バックグラウンドで動き、私は再確認なしで入力できます。
ask_to_run_on = これを **{ $node }** で実行しますか？
ask_to_open = このアドレスを開きますか？外部の文章を読んだ後に私が組み立てたものなので、個人的な情報が含まれていないか確認してください。
ask_to_type = これを { $host } のページに入力しますか？個人的な情報が含まれていないか確認してください。
ask_to_follow = ここへ進みますか？外部のリンクをすでにいくつもたどっており、多くの中からどれを選ぶかで情報が漏れることがあります。
ask_to_go_on_alone = ここへ進みますか？外部の文章を読んでおり、このターンはあなたのメッセージで始まったものではありません。
ask_to_act_signed_in = このタスクの間、{ $host } でクリックや入力をしてもよいですか？私のブラウザーがログイン済みの可能性があります。
ask_to_call = この内容で { $tool } を呼び出しますか？外部の文章を読んだので、意図どおりか確認してください。
ask_to_change_job = ジョブをこのように変更しますか？外部の文章を読んだばかりなので、意図どおりか確認してください。
needs_network = ネットワークを使えるので、個人的な情報を送らないか確認してください。
always_online = `/approve { $code } always` にすると、私が何を読んだ後でも、今後 { $program } を任意の単純な引数とネットワーク付きで許可します。
ask_to_configure = 設定をこのように変更しますか？
ask_to_restart = 再起動しますか？バックグラウンドのコマンドは終了します。
ask_to_update = このコマンドで更新して、再起動しますか？
always_program = `/approve { $code } always` にすると、今後 { $program } を任意の単純な引数で許可します。
always_named = `/approve { $code } always` にすると、今後も { $name } を許可します。
too_late = { $what }は間に合いませんでした。依頼したタスクはすでに終了しています。
owner_is_asked = それにはオーナーの承認が必要です。いま確認しています。
elevated = 10分以内の次のコマンドは、あなたの承認後、サンドボックスの外で実行されます。
not_elevated = コマンドはサンドボックス内で実行されます。
elevation_is_off = 設定の `tools.elevated` により、コマンドはサンドボックスから出られません。

a_job_change = ジョブの変更
a_restart = 再起動
an_update = 更新
