(ns calva-bd.builds
  "Tells of shadow-cljs's builds. It runs in shadow-cljs's JVM."
  (:require [shadow.cljs.devtools.api :as api]))

(defn- marked [data]
  (binding [*print-length* nil, *print-level* nil, *print-namespace-maps* false]
    (str "calva-bd.query" (pr-str data))))

(defn- id-of [build] (str (symbol build)))

(defn- runtimes-of [build]
  (let [chosen (some-> (api/get-worker build) :state-ref deref :default-runtime-id)]
    (for [{:keys [client-id desc user-agent host]} (sort-by (juxt #(not= chosen (:client-id %)) :client-id)
                                                            (api/repl-runtimes build))]
      {:runtimeId client-id :description (or desc user-agent) :host host})))

(defn describe
  "Without a shadow-cljs.edn, or before the server has started, there are no builds."
  []
  (let [or-none (fn [ask] (try (sort (ask)) (catch Exception _ nil)))]
    (marked {:configured (mapv id-of (remove #{:npm} (or-none api/get-build-ids)))
             :running (vec (for [build (or-none api/active-builds)]
                             {:id (id-of build) :runtimes (vec (runtimes-of build))}))})))

(defn symbol-info [build ns-name written]
  (let [namespaces (:cljs.analyzer/namespaces (api/compiler-env (keyword build)))
        here (get namespaces (symbol ns-name))
        qualifier (some-> written symbol namespace symbol)
        simple (symbol (name (symbol written)))
        owners (if qualifier
                 [(get (:requires here) qualifier) (get '{clojure.core cljs.core} qualifier qualifier)]
                 [(:name here) (get (:uses here) simple) (get (:use-macros here) simple) 'cljs.core])
        [owner found] (first (for [owner owners, kind [:defs :macros]
                                   :let [found (get-in namespaces [owner kind simple])]
                                   :when found]
                               [owner found]))
        arglists (as-> (:arglists found) lists (if (= 'quote (first lists)) (second lists) lists))]
    (marked (when found
              {:name (str simple) :ns (str owner) :doc (:doc found) :file (:file found) :line (:line found)
               :macro (when (:macro found) "true")
               :arglists-str (some->> arglists (map pr-str) (interpose "\n") (apply str))}))))
