(ns calva-bd.host
  "What reloading needs from Clojure on the JVM.

  A namespace's table says what its symbols mean, as {kind {symbol meaning}}. Own vars are under :names."
  (:require [calva-bd.runtime :as runtime]
            [clojure.java.io :as io])
  (:import [clojure.lang Compiler DynamicClassLoader LineNumberingPushbackReader MultiFn Namespace RT Var]
           [java.io StringReader]
           [java.lang.reflect Field Method]
           [java.util.concurrent.atomic AtomicReference]))

(defn- field ^Field [^Class c ^String field-name]
  (doto (.getDeclaredField c field-name) (.setAccessible true)))

(def ^:private mappings (field Namespace "mappings"))
(def ^:private aliases (field Namespace "aliases"))
(def ^:private loaded-libs-ref @#'clojure.core/*loaded-libs*)

;;; Tables

(def blank-table {:names RT/DEFAULT_IMPORTS})

(defn table [^Namespace n]
  {:names (.getMappings n) :aliases (.getAliases n)})

(defn show!
  "Makes the compiler see this table. Compiled code holds its vars, and does not notice."
  [n table]
  (.set ^AtomicReference (.get ^Field mappings n) (:names table))
  (.set ^AtomicReference (.get ^Field aliases n) (:aliases table {})))

(def keep! show!)

(defn own-var? [n x]
  (and (var? x) (identical? n (.ns ^Var x))))

(defn unbind! [^Var v]
  (.unbindRoot v))

(defn forget-type!
  "Otherwise the compiler would still find a deleted record by its full name."
  [x]
  (when (class? x)
    (.remove ^java.util.Map (.get (field DynamicClassLoader "classCache") nil) (.getName ^Class x))))

;;; Evaluation

(defn evaluate
  "Evaluates the text of a form at its place in a file. Gives the value, and the namespace that is current afterwards."
  [n {:keys [text file line column]}]
  (let [padded (str (apply str (repeat (dec column) \space)) text)
        reader (doto (LineNumberingPushbackReader. (StringReader. padded)) (.setLineNumber line))
        options (cond-> {:eof ::end} (not (.endsWith ^String file ".clj")) (assoc :read-cond :allow))]
    (with-bindings {#'*ns* n
                    #'*file* file
                    #'*source-path* (.getName (io/file file))
                    ;; A loader remembers a class that it was once asked for, even a deleted record's.
                    Compiler/LOADER (RT/makeClassLoader)
                    Compiler/LINE (int line)
                    Compiler/COLUMN (int column)}
      (loop [value nil]
        (let [form (read options reader)]
          (if (= ::end form)
            {:value value :ns *ns*}
            (recur (eval form))))))))

(defonce ^:private lock (Object.))

(defn as-one-load
  "Calls `f` as a file is loaded: alone, and with compiler flags that it may set for itself. Each library that
  it loads shows the daemon that there is progress."
  [f]
  (locking lock
    (add-watch loaded-libs-ref ::progress (fn [& _] (runtime/emit! {})))
    (binding [*warn-on-reflection* *warn-on-reflection*
              *unchecked-math* *unchecked-math*
              *assert* *assert*
              *data-readers* *data-readers*
              *print-length* nil
              *print-level* nil]
      (try (f) (finally (remove-watch loaded-libs-ref ::progress))))))

(defn attempt
  "Calls `then` with what `f` gives, or with {:error thrown}."
  [f then]
  (then (try (f) (catch Throwable thrown {:error thrown}))))

(defn repeat-while [step]
  (while (step)))

(defn thread []
  (Thread/currentThread))

(defn class-counter
  "The number in the name of the next class that is compiled."
  []
  (RT/nextID))

(defn links-directly? []
  (boolean (:direct-linking *compiler-options*)))

;;; Libraries

(defn libraries []
  (set @loaded-libs-ref))

(defn mark-loaded! [lib loaded?]
  (dosync (commute loaded-libs-ref (if loaded? conj disj) lib)))

(defn forget-libraries!
  "A require that broke off leaves its libraries marked as loaded, and the next would skip them."
  [libs]
  (run! #(mark-loaded! % false) libs))

(defn- exists? [file]
  (or (io/resource file) (.exists (io/file file))))

(defn has-file?
  "Whether a new process could load the namespace."
  [n]
  (let [stem (-> (str n) (.replace \- \_) (.replace \. \/))
        files (distinct (keep (comp :file meta) (vals (ns-interns n))))]
    (boolean (or (some #(io/resource (str stem %)) [".clj" ".cljc" "__init.class"])
                 (some io/resource files)))))

(defn typed-in?
  "Whether a var was defined at the REPL or from `own-file?`, rather than copied or interned by another file."
  [v own-file?]
  (when-let [file (:file (meta v))]
    (or (own-file? file) (not (re-find #"\.cljc?$" file)) (re-find #"form-init" file) (not (exists? file)))))

;;; Values

(defn multimethod? [x]
  (instance? MultiFn x))

(defn add-method! [^MultiFn multi dispatch f]
  (.addMethod multi dispatch f))

(defn unprefer! [multi x y]
  (.set (field MultiFn "preferTable") multi (update (prefers multi) x disj y))
  ;; This empties its cache.
  (remove-method multi ::none))

(defn hierarchy []
  #'clojure.core/global-hierarchy)

(defn protocol? [x]
  (and (map? x) (not (sorted? x)) (contains? x :on-interface)))

(defn extensions [protocol]
  (:impls protocol))

(defn alter-extensions! [protocol-var f]
  (-reset-methods (alter-var-root protocol-var update :impls f)))

(defn reference? [x]
  (or (volatile? x) (and (instance? clojure.lang.IRef x) (not (var? x)))))

(defn atom? [x]
  (instance? clojure.lang.Atom x))

(defn plain? [x]
  (or (char? x) (class? x) (instance? java.util.regex.Pattern x)))

(defn resource?
  "Whether making a second one could clash with this one: a server, a pool, a thread."
  [x]
  (or (instance? java.lang.AutoCloseable x)
      (instance? Thread x)
      (future? x)
      (some #(#{"stop" "shutdown"} (.getName ^Method %)) (.getMethods (class x)))))

(defn compiled-in?
  "Whether `f` is a function that was compiled in the namespace."
  [n f]
  (and (fn? f) (.startsWith (.getName (class f)) (str (namespace-munge n) "$"))))

(defn bare-record?
  "Whether the type implements nothing but what every record does."
  [x]
  (and (class? x) (every? #(re-find #"^(clojure\.lang|java)\." (.getName ^Class %)) (bases x))))
