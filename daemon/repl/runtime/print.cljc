(ns calva-bd.print
  "Prints a result within limits. It binds neither *print-length* nor *print-level*: lazy code runs while its value is
  printed, and whatever that code prints or saves would be cut too.")

#?(:bb nil
   :cljs nil
   :clj
   (def ^:private shapes
     {clojure.lang.ISeq :list
      clojure.core.Eduction :list
      java.util.List :list
      clojure.lang.IPersistentVector :vector
      java.util.RandomAccess :vector
      clojure.lang.IPersistentSet :set
      java.util.Set :set
      clojure.lang.IPersistentMap :map
      java.util.Map :map
      clojure.lang.IRecord :record
      clojure.lang.IDeref :reference
      Throwable :error}))

(defn- shape-of
  "How the platform would print x. Nil for a value that has no parts, or that prints in a way of its own."
  [x]
  #?(:bb (cond (:type (meta x)) nil
               (record? x) :record
               (instance? java.util.Map x) :map
               (instance? java.util.Set x) :set
               (or (vector? x) (instance? java.util.ArrayList x)) :vector
               (or (sequential? x) (instance? java.util.List x)) :list
               (instance? clojure.lang.Atom x) :reference)
     :cljs (cond (record? x) :record
                 (map? x) :map
                 (set? x) :set
                 (vector? x) :vector
                 (instance? PersistentQueue x) :queue
                 (sequential? x) :list
                 (array? x) :array
                 (object? x) :object
                 (instance? Atom x) :reference)
     :clj (when-not (or (nil? x) (number? x) (string? x) (ident? x))
            (let [method (get-method print-method ((.-dispatchFn ^clojure.lang.MultiFn print-method) x nil))
                  table (methods print-method)]
              (some (fn [[type shape]] (when (identical? method (get table type)) shape)) shapes)))))

(defn- size-of
  "How many items there are, if that is known without running anything."
  [items]
  (when (or (counted? items)
            #?(:cljs (array? items)
               :default (and (not (seq? items))
                             (or (instance? java.util.Collection items) (instance? java.util.Map items)))))
    (count items)))

(declare write-value)

(defn- write-items [{:keys [write length level cuts] :as printer} [open separator close] write-item items]
  (if (and level (zero? level))
    (do (vswap! cuts assoc :deep? true)
        (write "#"))
    (let [inner (assoc printer :level (some-> level dec))]
      (write open)
      (loop [remaining (seq items), written 0]
        (when remaining
          (when (pos? written) (write separator))
          (if (= written length)
            (do (vswap! cuts update :sizes conj (size-of items))
                (write "..."))
            (do (write-item inner (first remaining))
                (recur (next remaining) (inc written))))))
      (write close))))

(defn- write-entry [{:keys [write] :as printer} [k v]]
  (write-value printer k)
  (write " ")
  (write-value printer v))

(defn- write-entries [printer prefix entries]
  (write-items printer [(str prefix "{") ", " "}"] write-entry entries))

(defn- write-map
  "As #:a{:b 1}, where the REPL prints so."
  [printer m]
  (let [namespace-of (fn [[k]] (when (ident? k) (namespace k)))
        shared (when (and *print-namespace-maps* (map? m)) (namespace-of (first m)))
        simple (fn [k] ((if (keyword? k) keyword symbol) (name k)))]
    (if (and shared (every? #(= shared (namespace-of %)) m))
      (write-items printer [(str "#:" shared "{") ", " "}"] (fn [inner [k v]] (write-entry inner [(simple k) v])) m)
      (write-entries printer "" m))))

(defn- write-reference [{:keys [write] :as printer} reference]
  #?(:cljs (do (write "#object[cljs.core.Atom ")
               (write-value printer {:val @reference}))
     :default (let [pending? (and (instance? clojure.lang.IPending reference) (not (realized? reference)))
                    [status value] (cond pending? [:pending nil]
                                         (and (instance? clojure.lang.Agent reference) (agent-error reference))
                                         [:failed @reference]
                                         :else (try [:ready @reference] (catch Throwable e [:failed e])))]
                (write (format "#object[%s 0x%x " (.getName (class reference)) (System/identityHashCode reference)))
                (write-value printer {:status status :val value})))
  (write "]"))

(defn- record-tag [record]
  #?(:org.babashka/nbb (str "#" (type record))
     :cljs (str "#" (.replace (pr-str (type record)) "/" "."))
     :bb (str "#" (pr-str (type record)))
     :clj (str "#" (.getName (class record)))))

(defn- write-value [{:keys [write write-whole] :as printer} x]
  (let [shape (shape-of x)]
    (when (and shape *print-meta* (seq (meta x)))
      (write "^")
      (write-value printer (meta x))
      (write " "))
    (case shape
      :list (write-items printer ["(" " " ")"] write-value x)
      :vector (write-items printer ["[" " " "]"] write-value x)
      :set (write-items printer ["#{" " " "}"] write-value x)
      :map (write-map printer x)
      :record (write-entries printer (record-tag x) x)
      :reference (write-reference printer x)
      #?@(:cljs [:queue (write-items printer ["#queue [" " " "]"] write-value x)
                 :array (write-items printer ["#js [" " " "]"] write-value x)
                 :object (write-entries printer "#js " (mapv (fn [k] [(keyword k) (aget x k)]) (js-keys x)))]
          :default [:error (write-entries printer "#error " (Throwable->map x))])
      (write-whole x))))

(defn- cut-note [length {:keys [sizes deep?]}]
  (let [known (take 5 (distinct (remove nil? sizes)))]
    (str (when (seq sizes)
           (str "... marks a cut after " length
                (when (seq known) (apply str " of " (interpose ", " known)))
                (when (and (seq known) (some nil? sizes)) " or an unknown number of")
                " items; raise maxLength for more."))
         (when (and (seq sizes) deep?) " ")
         (when deep? "# marks a cut; raise maxDepth for more."))))

(defn- write-limited
  "Writes the value. With :note?, a comment follows if it is not all there."
  [write write-whole value {:keys [length level note?]}]
  (let [cuts (volatile! {:sizes []})]
    (write-value {:write write :write-whole write-whole :length length :level level :cuts cuts} value)
    (when-let [note (when note? (not-empty (cut-note length @cuts)))]
      (write (str "\n;; calva-bd: " note)))))

(def ^:private max-characters (* 8 1024 1024))

(defn limited
  "The value as text, with at most :length items of a collection and :level levels."
  [value limits]
  (let [parts (volatile! [])
        size (volatile! 0)
        write (fn [text]
                (vswap! parts conj text)
                (when (> (vswap! size + (count text)) max-characters)
                  (throw (ex-info "The value is too large." {::full? true}))))]
    (try
      (write-limited write (comp write pr-str) value limits)
      (catch #?(:cljs :default :default Exception) e
        (when (<= @size max-characters) (throw e))))
    (apply str @parts)))

#?(:cljs nil
   :default
   (defn write-to [^java.io.Writer writer value limits]
     (write-limited #(.write writer ^String %) #(print-method % writer) value limits)))
