(ns calva-bd.host
  "What reloading needs from Babashka. The functions are those of jvm.clj.

  A var that is unmapped cannot be put back here. So vars are hidden only on paper, and `evaluate` refuses a form that
  is known to use a hidden one."
  (:require [clojure.java.io :as io]))

;;; Tables

(def blank-table {})

(defonce ^:private hidden (atom {}))

(defn- hidden?
  "Defining a var again gives it new metadata, which ends its hiding."
  [v]
  (identical? (get @hidden v ::shown) (meta v)))

(defn- refers [n]
  (into {} (remove (fn [[_ v]] (= "clojure.core" (str (:ns (meta v)))))) (ns-refers n)))

(defn table [n]
  {:names (into {} (remove (comp hidden? val)) (ns-interns n))
   :refers (refers n)
   :aliases (update-vals (ns-aliases n) ns-name)})

(defn show! [n wanted]
  (let [actual (table n)
        lacking (fn [from in kind] (remove (fn [[k v]] (= v (get-in in [kind k]))) (get from kind)))]
    (doseq [[sym v] (ns-interns n)]
      (if (get-in wanted [:names sym]) (swap! hidden dissoc v) (swap! hidden assoc v (meta v))))
    (doseq [[sym] (lacking actual wanted :aliases)] (ns-unalias n sym))
    (doseq [[sym] (lacking actual wanted :refers)] (ns-unmap n sym))
    (binding [*ns* n]
      (doseq [[sym target] (lacking wanted actual :aliases) :when (find-ns target)]
        (alias sym target))
      (doseq [[sym v] (lacking wanted actual :refers)
              :let [{from :ns original :name} (meta v)]
              :when (and from (get (ns-publics from) original))]
        (refer (ns-name from) :only [original] :rename {original sym})))))

(defn keep! [n wanted]
  (show! n wanted)
  (doseq [[sym v] (ns-interns n) :when (hidden? v)]
    (swap! hidden dissoc v)
    (ns-unmap n sym)))

(defn own-var? [n x]
  (and (var? x) (= (str n) (namespace (symbol x)))))

(declare ^:private unbound)

(defn unbind! [v]
  (alter-var-root v (constantly @#'unbound)))

(defn forget-type! [_])

;;; Evaluation

(defn evaluate [n {:keys [text file line column uses]}]
  (doseq [sym (map symbol uses)
          :when (some-> (find-ns (symbol (namespace sym))) ns-interns (get (symbol (name sym))) hidden?)]
    (throw (ex-info (str "Unable to resolve symbol: " sym) {})))
  (let [placed (str (apply str (concat (repeat (dec line) \newline) (repeat (dec column) \space))) text)
        reader (clojure.lang.LineNumberingPushbackReader. (java.io.StringReader. placed))]
    (binding [*ns* n *file* file]
      (loop [value nil]
        (let [form (read {:eof ::end :read-cond :allow :features #{:bb :clj}} reader)]
          (if (= ::end form)
            {:value value :ns *ns*}
            (recur (eval form))))))))

(defonce ^:private lock (Object.))

(defn as-one-load [f]
  (locking lock
    (binding [*warn-on-reflection* false *unchecked-math* false *print-length* nil *print-level* nil]
      (f))))

(defn attempt [f then]
  (then (try (f) (catch Throwable thrown {:error thrown}))))

(defn repeat-while [step]
  (while (step)))

(defn thread [] (Thread/currentThread))
(defn class-counter [] 0)
(defn links-directly? [] false)

;;; Libraries

(defn libraries []
  (set (map ns-name (all-ns))))

(defn mark-loaded! [_lib _loaded?])

(defn- from-file? [{:keys [file]}]
  (and (string? file) (or (.isFile (io/file file)) (io/resource file))))

(defn- metas [n]
  (map meta (vals (ns-interns n))))

(defn forget-libraries! [libs]
  (doseq [lib libs :when (every? from-file? (metas lib))]
    (remove-ns lib)))

(defn has-file? [n]
  (boolean (some #(or (from-file? %) (not (:column %)) (re-find #"\.cljc?$" (str (:file %)))) (metas n))))

(defn typed-in? [v own-file?]
  (let [{:keys [line file] :as facts} (meta v)]
    (and line (or (not (from-file? facts)) (own-file? file)))))

;;; Values

(defn multimethod? [x]
  (instance? clojure.lang.MultiFn x))

(def add-method! multi-fn-add-method-impl)

(defn unprefer!
  "Babashka gives no way to a multimethod's preferences."
  [_multi _x _y])

(defn hierarchy []
  #'clojure.core/global-hierarchy)

(defn protocol? [x]
  (and (map? x) (not (sorted? x)) (contains? x :methods) (contains? x :ns)))

(defn extensions [protocol]
  (zipmap (:satisfies protocol) (repeat true)))

(defn alter-extensions! [protocol-var f]
  (alter-var-root protocol-var #(assoc % :satisfies (set (keys (f (extensions %)))))))

(defn atom? [x]
  (instance? clojure.lang.Atom x))

(defn reference? [x]
  (or (volatile? x) (atom? x)))

(defn plain? [x]
  (or (char? x) (class? x) (instance? java.util.regex.Pattern x)))

(defn resource? [x]
  (or (instance? java.io.Closeable x) (instance? Thread x) (future? x)))

(defn compiled-in? [_n _f] false)
(defn bare-record? [_] false)
