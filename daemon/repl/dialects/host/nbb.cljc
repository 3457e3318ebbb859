(ns calva-bd.host
  "What reloading needs from nbb. The functions are those of jvm.clj; evaluation gives promises."
  (:require [clojure.string :as string]
            [nbb.core :as nbb]))

(defn- env [] (:env (nbb/get-sci-ctx)))
(def ^:private fs (js/process.getBuiltinModule "fs"))

;;; Tables

(def blank-table {})
(def ^:private kinds [:aliases :refers :imports :types :refer])

(defn table [n]
  (let [entries (get-in @(env) [:namespaces (ns-name n)])]
    (assoc (select-keys entries kinds) :names (apply dissoc entries :obj kinds))))

(defn show! [n table]
  (swap! (env) assoc-in [:namespaces (ns-name n)] (merge (:names table) (select-keys table kinds) {:obj n})))

(def keep! show!)

(defn own-var? [n x]
  (and (var? x) (= (str n) (namespace (symbol x)))))

(declare ^:private unbound)

(defn unbind! [v]
  (alter-var-root v (constantly @#'unbound)))

(defn forget-type! [_])

;;; Evaluation

(defn evaluate [n {:keys [text file line column]}]
  (let [placed (str (.repeat "\n" (dec line)) (.repeat " " (dec column)) text)
        ;; In a vector, so that a promise is awaited only where loading the file would await it.
        wrapped (str placed "\n[clojure.core/*ns*]")
        load #(binding [*ns* n nbb/*file* file] (nbb/load-string %))]
    (if (re-find #"^\((ns|in-ns)\s" text)
      (.then (load wrapped) (fn [[current]] {:ns current}))
      (.then (load placed) (fn [value] {:value value :ns n})))))

(defn as-one-load [f]
  (f))

(defn attempt [f then]
  (-> (.then (js/Promise.resolve) f)
      (.catch (fn [thrown] {:error thrown}))
      (.then then)))

(defn repeat-while [step]
  (.then (js/Promise.resolve (step)) #(when % (repeat-while step))))

(defn thread [] :main)
(defn class-counter [] 0)
(defn links-directly? [] false)

;;; Libraries

(defn libraries []
  (set (keys (:namespaces @(env)))))

(defn mark-loaded! [_lib _loaded?])

(defn- metas [n]
  (map meta (filter var? (vals (:names (table n))))))

(defn- from-file? [{:keys [file]}]
  (and (string? file) (.existsSync fs file)))

(defn forget-libraries!
  "nbb does not load a namespace that exists, even in part. Its built-in ones cannot be loaded twice."
  [libs]
  (doseq [lib libs :when (every? from-file? (metas (the-ns lib)))]
    (remove-ns lib)))

(defn has-file? [n]
  (boolean (some #(or (from-file? %) (not (:column %)) (string/ends-with? (str (:file %)) ".cljs")) (metas n))))

(defn typed-in? [v own-file?]
  (let [{:keys [line file] :as facts} (meta v)]
    (and line (or (not (from-file? facts)) (own-file? file)))))

;;; Values

(defmulti ^:private sample identity)

(defn multimethod? [x]
  (instance? (type sample) x))

(def add-method! multi-fn-add-method-impl)

(defn unprefer! [multi x y]
  (doseq [kept (js/Object.values multi)
          :when (and (instance? Atom kept) (seq (prefers multi)) (identical? @kept (prefers multi)))]
    (swap! kept update x disj y))
  ;; This empties its cache.
  (remove-method multi ::none))

(defonce ^:private one-hierarchy #'clojure.core/global-hierarchy)

(defn- merge-hierarchy! [v]
  (doseq [[child parents] (:parents @v) parent parents :when (not (isa? @one-hierarchy child parent))]
    (alter-var-root one-hierarchy derive child parent)))

(defn- join-hierarchies! [current]
  (merge-hierarchy! current)
  (swap! (env) assoc-in [:namespaces 'clojure.core 'global-hierarchy] one-hierarchy)
  (doseq [n (all-ns)
          v (vals (:names (table n)))
          :when (and (var? v) (multimethod? @v))
          [field kept] (js/Object.entries @v)
          :when (and (var? kept) (= "global-hierarchy" (name (symbol kept))))]
    (merge-hierarchy! kept)
    (aset @v field one-hierarchy)))

(defonce ^:private joined? (atom false))

(defn hierarchy
  "nbb starts a new global hierarchy whenever one of its own libraries is required, and a multimethod keeps the one
  that it was made with. This makes them one again."
  []
  (let [current (get-in @(env) [:namespaces 'clojure.core 'global-hierarchy])]
    (when-not (and @joined? (identical? current one-hierarchy))
      (join-hierarchies! current)
      (reset! joined? true))
    one-hierarchy))

(defn protocol? [x]
  (and (map? x) (not (sorted? x)) (contains? x :sigs) (contains? x :methods)))

(defn extensions [protocol]
  (zipmap (:satisfies protocol) (repeat true)))

(defn alter-extensions! [protocol-var f]
  (alter-var-root protocol-var #(assoc % :satisfies (set (keys (f (extensions %)))))))

(defn atom? [x]
  (instance? Atom x))

(defn reference? [x]
  (or (volatile? x) (atom? x)))

(defn plain? [x]
  (instance? js/RegExp x))

(defn resource? [x]
  (some #(fn? (aget x %)) ["close" "stop" "kill"]))

(defn compiled-in? [_n _f] false)
(defn bare-record? [_] false)
