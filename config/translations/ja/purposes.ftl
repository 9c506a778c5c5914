### Model-translated from the English.

purpose_start = あいさつする
purpose_help = コマンドの一覧を表示
purpose_new = 新しい会話を始める
purpose_stop = 進行中の回答を止める
purpose_catch_up = 見逃した内容を要約
purpose_status = モデル、コンテキスト、問題を表示
purpose_context = コンテキストウィンドウの内訳を表示
purpose_compact = 会話を要約して空きを作る
purpose_model = モデルを選ぶ
purpose_models = モデルの一覧を表示
purpose_think = モデルの思考の深さを設定
purpose_reasoning = モデルの推論を表示
purpose_verbose = ツールの呼び出しを表示
purpose_usage = 使用量を表示、または各回答に付ける
purpose_queue = 進行中の回答に対する新着メッセージの扱いを設定
purpose_activation = 呼ばれたときだけ答える、ときどき加わる、常に答える
purpose_rules = ここで従うルールを表示・設定する
purpose_welcome = 新しい参加者に挨拶する
purpose_skill = スキルを使う
purpose_subagents = サブエージェントの一覧、停止、指示
purpose_why = 最近のメッセージがどうなったかを説明
purpose_whoami = あなたとこのチャットの ID を表示
purpose_privacy = このチャットについて何が保存され、誰に渡るかを表示
purpose_forget = このチャットの履歴とメモリを消去
purpose_allow = このチャット、そのサーバー、または人を許可
purpose_deny = このチャット、そのサーバー、または人をブロック
purpose_elevated = 承認すれば、次のコマンドをサンドボックスの外で実行
purpose_marks = 外部の文章の後に書いたものの印を表示、解除
purpose_approve = 承認待ちのリクエストに答える、一覧を表示

menu_choice = どれにしますか
menu_text = コマンドに続く内容
menu_ask = このチャットのみんなの前で質問する
menu_question = 知りたいこと
menu_ask_about = これについて質問
