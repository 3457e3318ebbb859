(ns calva-bd.aside
  "Our work in an nREPL session that belongs to the user."
  (:require [clojure.main :as main]
            [nrepl.middleware.interruptible-eval :refer [*msg*]]
            [nrepl.middleware.session :as session])
  (:import [clojure.lang LineNumberingPushbackReader]
           [java.io StringReader StringWriter]
           [java.util.concurrent BlockingQueue]))

(defn answer
  "Sends data as a line of output, which the user is not shown. As the value of an evaluation, it leaves *1, *2 and *3
  as `history` has them: the REPL shifts them back when it takes that value."
  [data [newest older oldest :as _history]]
  (binding [*print-length* nil, *print-level* nil, *print-meta* false, *print-readably* true, *print-dup* false]
    (println (str "calva-bd.aside " (pr-str data))))
  (set! *1 older)
  (set! *2 oldest)
  newest)

(defn- evaluate
  "Does what nREPL would with the message's code, or with the file that it holds."
  [{:keys [file line], code :calva-bd/code, eval-name :calva-bd/eval, path :calva-bd/path, name :calva-bd/name}]
  (let [eval-form (if eval-name (find-var (symbol eval-name)) eval)
        reader (doto (LineNumberingPushbackReader. (StringReader. code)) (.setLineNumber (int (or line 1))))]
    (if path
      (binding [*in* (LineNumberingPushbackReader. (StringReader. ""))]
        (Compiler/load reader path name))
      (binding [*file* (or file *file*)]
        (eval-form (read {:read-cond :allow} reader))))))

(defn- printed [value {printer :calva-bd/print, options :nrepl.middleware.print/options}]
  (if printer
    (let [writer (StringWriter.)]
      ((find-var (symbol printer)) value writer options)
      (str writer))
    (pr-str value)))

(defn- outcome-of [{:keys [session], ns-name :calva-bd/ns, own-error? :calva-bd/own-error, :as message}]
  (try
    (binding [*ns* (the-ns (symbol ns-name))
              *e (if own-error? (::error (meta session)) *e)]
      (let [value (printed (evaluate message) message)]
        {:value value :ns (str *ns*)}))
    (catch Throwable e
      (alter-meta! session assoc ::error e)
      (main/repl-caught e)
      {:error (str (class e))})))

(defn run
  "Runs the work that the message carries. Our exceptions are kept apart from the user's *e."
  []
  (let [history [*1 *2 *3]
        outcome (outcome-of *msg*)]
    ;; Calva shows the namespace that a reply names as the current one.
    (some->> (:calva-bd/user-ns *msg*) symbol find-ns (set! *ns*))
    (answer outcome history)))

(defn- executor-state
  "The atom in which nREPL, from 1.3, has a session's queue and the id of what it runs."
  [session-id]
  (let [exec (:exec (meta (get @@#'session/sessions session-id)))
        ^java.lang.reflect.Field field (first (filter #(= "state" (.getName ^java.lang.reflect.Field %))
                                                      (.getDeclaredFields (class exec))))]
    (some-> field (doto (.setAccessible true)) (.get exec))))

(defn keep-queue!
  "From 1.3, nREPL drops all that waits behind an interrupted evaluation. Where that was ours, this keeps the user's."
  [session-id]
  (when-let [state (executor-state session-id)]
    (let [last-run (atom nil)]
      (add-watch state ::keep-queue
                 (fn [_ _ before after]
                   (some->> (:running after) str (reset! last-run))
                   (when (and (not= (:queue before) (:queue after)) (.startsWith (str @last-run) "calva-bd-"))
                     (.drainTo ^BlockingQueue (:queue before) (:queue after))))))))
