### Model-translated from the English.

hello_from = こんにちは、{ $name }です。何かお手伝いできますか？
hello = こんにちは。何かお手伝いできますか？
fresh = `{ $model }` で新しく始めます。
stopped = 停止しました。
nothing_to_stop = 実行中のあなたのリクエストはありません。
no_subagents = 実行中のサブエージェントはありません。
subagents_usage = 該当するサブエージェントは実行されていません。`/subagents`、`/subagents stop 番号`、`/subagents steer 番号 内容` を使ってください。
steered = 伝えました。
not_a_command = Pinchbot に `/{ $name }` はありません。/help でコマンドの一覧を表示できます。
skills_heading = スキル：
no_such_skill = ここにそのスキルはありません。/help で一覧を表示できます。

setting_is = `/{ $name }` を `{ $value }` にしました。
setting_usage = `/{ $name }` は現在 `{ $value }` です。選べる値：{ $choices }。
only_in_groups = それはグループ用の設定です。
models_heading = `/model 番号` で選択、`/model default` で既定に戻せます：
model_in_use = このチャットは `{ $model }` を使っています。
models_are_listed_in_private = このチャットは `{ $model }` を使っています。`/model 名前` で変更できます。選択肢は個別チャットの /models で表示できます。
model_not_allowed = そのモデルはこのチャットの一覧にありません。
model_not_listed = そのモデルは一覧にありません。/models で確認できます。

forget_room = このチャットについて私が持つすべて（履歴、メモリ、ファイル、ジョブ、承認リクエスト、未送信の回答）を完全に消去します。続けるには5分以内に `/forget yes` を送ってください。
forget_private = 次のものを完全に消去します：このチャットの履歴と画像、`received/` のファイル、キャンバスのページ、承認リクエスト、未送信の回答、過去のジョブの記録、私のファイルの旧版（これまでの変更は元に戻せなくなります）。MEMORY.md、日々のメモ、ワークスペースのその他の内容、予定済みのジョブは残ります。続けるには5分以内に `/forget yes` を送ってください。
not_forgotten = すべては消去できませんでした：{ $why }。/forget でもう一度試せます。
forgotten = 消去しました。

status_model = モデル：`{ $model }`、思考レベル { $thinking }
status_context = コンテキスト：約 { $used } / { $window } トークン、メッセージ { $messages } 件
status_queue = 待機中：{ $waiting } 件、キューモード { $mode }
status_no_jobs = ジョブ：なし
status_jobs = ジョブ：{ $all } 件（うち { $in_rooms } 件はほかのチャットで設定）。私に一覧を頼むか、`{ $command }` を実行してください。
status_private = このチャットは非公開です。ここでは私のファイルをすべて使えます。
status_shared = このチャットは共有です。ここでは非公開のファイルを使えません。
skills_left_out = { $count } 件のスキルがプロンプトに収まりません。
context_heading = { $window } トークンのウィンドウのおおよその内訳：

usage_here = このチャット
usage_everywhere = すべてのチャット
usage_today = 今日
usage_month = 30日間
usage_calls = 呼び出し { $calls } 回

you_are = あなたは `{ $id }`
in_chat = チャット `{ $id }`
in_thread = スレッド `{ $id }`
on_server = サーバー `{ $id }`
comma = 、
full_stop = 。

context_instructions = 指示
context_tools = ツール
context_not_whole = { $file }（一部のみ）
context_conversation = 会話
context_free = 圧縮までの残り

usage_by_model = 今日（モデル別）
usage_by_cause = 今日（要因別）
usage_by_chat = 今日（チャット別）

usage_cause = { $cause ->
        [chat] チャット
        [compaction] 圧縮
        [boot] 起動
        [heartbeat] 定期チェック
        [job] ジョブ
        [subagent] サブエージェント
        [upkeep] 記憶の整理
        [webhook] Webhook
       *[other] { $cause }
    }
