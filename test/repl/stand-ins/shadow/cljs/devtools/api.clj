(ns shadow.cljs.devtools.api
  "Stands in for shadow-cljs, which CI cannot install. It compiles nothing: for a few pieces of ClojureScript it gives
  the replies that 3.4.6 was seen to give, and it notes all that it is sent."
  (:require [nrepl.middleware :refer [set-descriptor!]]
            [nrepl.middleware.interruptible-eval :refer [*msg*]]
            [nrepl.misc :refer [response-for]]
            [nrepl.transport :as transport]))

(def builds (atom {:app [{:client-id 4 :desc "Node v20" :host :node} {:client-id 5 :desc "Node v20" :host :node}]
                   :bare []}))
(def received (atom []))
(def ^:private selections (atom {}))
(def ^:private subscribers (atom {}))

(defn get-build-ids [] #{:app :bare :idle :npm})
(defn active-builds [] (set (keys @builds)))
(defn repl-runtimes [build] (@builds build))
(defn get-worker [build] (when (@builds build) {:state-ref (atom {:default-runtime-id 4})}))
(defn compiler-env [_]
  '{:cljs.analyzer/namespaces {cljs.user {:name cljs.user :requires {lib some.lib}}
                               some.lib {:defs {twice {:doc "Doubles." :arglists (quote ([n])) :line 2}}}}})

(defn- session-id [msg] (:id (meta (:session msg))))

(defn nrepl-select [build options]
  (when-not (@builds build) (throw (ex-info "watch for build not running" {:build-id build})))
  (swap! selections assoc (session-id *msg*) (assoc options :build build))
  (set! *ns* (create-ns 'cljs.user))
  (println "To quit, type: :cljs/quit")
  [:selected build])

(defn repl [build] (nrepl-select build {}))

(def ^:private rule (apply str (repeat 40 "-")))
(def ^:private not-run {:value "nil" :printed-value 1})

(defn- replies-to [code {:keys [build runtime-id]}]
  (let [runtimes (map :client-id (@builds build))]
    (cond
      (not (@builds build)) [{:err "The worker for this REPL has exited. You are now in CLJ again.\n"} not-run]
      (= code ":cljs/quit") [{:err "Exited CLJS session. You are now in CLJ again.\n"} {:value code :ns "user"}]
      (empty? runtimes) [{:err "No available JS runtime.\nSee the guide"} not-run]
      (and runtime-id (not-any? #{runtime-id} runtimes)) [{:err "The previously used runtime disappeared. Will…\n"}]
      (.contains code "(ns-interns") [{:value (pr-str "calva-bd.query{:value []}")}]
      (.contains code "calva-bd") [{:value (pr-str "calva-bd.query{:value nil}")}]
      (.contains code "(throw") [{:err "\nExecution error (Error) at (<cljs repl>:1).\nboom\n"} {:value ":repl/exception!"}]
      (.contains code "(nope") [{:err (str "------ WARNING - :undeclared-var " rule "\n Use of undeclared Var nope\n" rule)}
                                not-run]
      (.contains code "(let [a]") [{:err (str "------ REPL Error while processing " rule "\n(let [a])\n")} not-run]
      (.contains code "#no/tag") [{:err "[line 1, col 9] No reader function for tag no/tag.\n\n"} not-run]
      (.contains code "(warn") [{:err "careful\n"} {:value "nil"}]
      (.contains code "(println") [(if runtime-id {:relayed "hi\n"} {:out "hi\n"}) {:value "nil"}]
      :else [{:value (str (or runtime-id (first runtimes)))}])))

(defn- reply! [msg reply] (transport/send (:transport msg) (response-for msg reply)))

(defn- evaluate! [msg selection]
  (let [code (if (= "load-file" (:op msg)) (slurp (:file-path msg)) (:code msg))]
    (swap! received conj code)
    (doseq [{:keys [err relayed value] :as reply} (replies-to code selection)]
      (when (some-> err (.contains "now in CLJ again")) (swap! selections dissoc (session-id msg)))
      (if relayed
        (some-> (@subscribers (session-id msg))
                (reply! {:op "shadow-remote-msg" :data (pr-str {:op :runtime-print :stream :stdout :text relayed})}))
        (reply! msg (merge (when value {:ns (:ns msg)}) reply))))))

(defn middleware [handler]
  (fn [{:keys [op] :as msg}]
    (let [selection (@selections (session-id msg))
          done! #(reply! msg {:status :done})]
      (cond
        (= op "shadow-remote-init") (do (swap! subscribers assoc (session-id msg) msg) (done!))
        (#{"shadow-remote-msg" "shadow-remote-stop"} op) (done!)
        (and selection (#{"eval" "load-file"} op)) (do (evaluate! msg selection) (done!))
        :else (handler msg)))))

(set-descriptor! #'middleware {:requires #{"clone"} :expects #{"eval" "load-file"} :handles {"shadow-remote-init" {}}})
