### Model-translated from the English.

claimed = あなたが私のオーナーになりました。グループで使うには、私を追加して、そこで /allow を送ってください。
pairing_code = 私はオーナーが許可した人とだけ話します。ペアリングコードは `{ $code }`（1時間有効）、あなたの ID は `{ $person }` です。
claim_hint = このボットがあなたのものなら、起動時に表示されたオーナー登録コードを送ってください。
paired = 許可されました。何について話しましょうか？
grant_usage = グループで /allow を送るとそこの全員を、`/allow server` ならサーバー全体を許可します。`/allow ID` は人やチャットを ID で許可します。/deny も同じ形で使え、誰かへの返信としても送れます。
room_allowed = ここにいる全員が私と話せるようになりました。
room_denied = ここでは誰も私と話せなくなりました。
server_allowed = このサーバーの全員が私と話せるようになりました。
server_denied = このサーバーでは誰も私と話せなくなりました。
id_allowed = { $who } を許可しました。
id_allowed_in_groups = { $who } を許可しました。個別チャットは引き続き設定の dmPolicy に従います。
id_denied = { $who } をブロックしました。`/allow { $id }` で取り消せます。
off_in_config = 設定の `{ $setting }` により、ここでは応答できません。
owner_stays = それはあなた自身の ID です。オーナーは常に許可されています。
only_in_private = それは個別チャットで送ってください。

yes_button = 許可
no_button = 拒否
no_such_code = そのコードは存在しないか、期限が切れています。
too_many_requests = 許可を待っている人やグループが多いため、これ以上の確認は止めています。/approve で一覧を表示できます。
ask_about_person = { $who } が私と話したがっています。許可しますか？
ask_about_room = { $room } では応答を控えています。そこの全員に利用を許可しますか？
ask_about_edit = このファイルはグループからも読めます。{ $change }を行いますか？
ask_about_tasks = 私はこのファイルに従って自分で動きますが、外部の文章を読んだばかりです。{ $change }を行いますか？
lapsed = 確認の後で私がファイルを変更したため、{ $what } のリクエストは無効になりました。何も実行していません。
answered_before = これはすでに決まっているため、今回は何も変わりません。{ $outcome }
how_to_reverse = `/allow { $id }` と `/deny { $id }` は引き続き使えます。
ask_about_relay = ほかの人に伝わります。{ $what }を送りますか？
message_for = { $chat } へのメッセージ
how_to_answer = `/approve { $code }` または `/approve { $code } deny`
change_to = { $file } の変更
allowed = 許可しました：{ $what }。
denied = 拒否しました：{ $what }。
could_not = { $what }を実行できませんでした：{ $why }。
nothing_to_approve = 承認待ちのものはありません。
how_to_approve = `/approve コード` または `/approve コード deny` で答えてください：
